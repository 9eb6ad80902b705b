"""The words of a finding, a column's label, and the caveat that is said once."""

from datetime import date

import pandas as pd
import pytest

from fairdesk.engine.analyses.registry import findings_of
from fairdesk.engine.audit.hmda_study import HmdaFile
from fairdesk.engine.base import ENGLISH, Translator, say
from fairdesk.engine.exhibits.document import ReportTable, Text
from fairdesk.engine.exhibits.finding_words import statement
from fairdesk.engine.exhibits.phrases import caveats_once, in_terms_of, vocabulary_of, with_unit
from fairdesk.engine.reading.hmda.fields import EXPORTED, LABELS, MODIFIED, REGISTER, UNREAD
from fairdesk.engine.report import build
from fairdesk.engine.report.sheets import result_tables
from fairdesk.engine.report.summary import at_length, in_short
from tests.engine import outcomes
from tests.engine.registers import overcharging, register
from tests.engine.report.reports import first_page, project_of, words
from tests.engine.studies import run_on

FRENCH = Translator("fr")
FACTOR = "A factor missing from the file"


def french(message):
    return FRENCH.render(message).replace("\u00a0", " ").replace("’", "'")


@pytest.mark.parametrize(
    ("attribute", "group", "english", "in_french"),
    [
        (
            "race",
            "Black or African American",
            "Black or African American applicants",
            "demandeurs « Black or African American »",
        ),
        ("Sex", "Female", "Women", "femmes"),
        ("âge", "moins de 35", "Applicants under 35", "moins de 35 ans"),
        ("age", "62 and over", "Applicants aged 62 or over", "62 ans et plus"),
        ("age", "26 to 40", "Applicants aged 26 to 40", "26 à 40 ans"),
        ("sex", "F", 'Applicants whose sex is "F"', "demandeurs du groupe « F » (sex)"),
        ("race", "1", 'Applicants whose race is "1"', "demandeurs du groupe « 1 » (race)"),
        ("race", "unknown", 'Applicants whose race is "unknown"', "demandeurs du groupe « inconnu » (race)"),
        ("income", "under 35", 'Applicants whose income is "under 35"', "demandeurs du groupe « under 35 » (income)"),
        (
            "co_applicant_sex",
            "men",
            'Applicants whose co_applicant_sex is "men"',
            "demandeurs du groupe « men » (co_applicant_sex)",
        ),
        ("x", "{refused}", 'Applicants whose x is "{refused}"', "demandeurs du groupe « {refused} » (x)"),
    ],
)
def test_a_usual_group_is_named_as_people_and_any_other_with_its_attribute(attribute, group, english, in_french):
    gap = say("lead.approval_gap", attribute=attribute, worse=group, better="b", figure=say("as.points", value=0.189))
    assert (
        ENGLISH.speaking(lambda: vocabulary_of({})).render(gap).startswith(f"{english} are approved 18.9 points less")
    )
    assert french(gap).startswith(f"Le taux d'acceptation des {in_french} est inférieur de 18,9 points à celui des")


def test_a_sentence_as_an_earlier_release_stored_it_still_names_its_attribute():
    conclusion = say("headline.price_remains", worse="1", better="2")
    stored = say(
        "headline.after_controls", attribute="sex", conclusion=conclusion, raw=1, value=1, interval="", verdict=""
    )
    assert ENGLISH.render(stored).startswith('Applicants whose sex is "1" pay more than applicants whose sex is "2"')
    assert 'applicants in "1" are' in ENGLISH.render(say("headline.raw_rates", group="1", rate=0.5, other=0.6))


@pytest.mark.parametrize(("profile", "word"), [("us-ecoa", "denied"), ("eu", "refused")])
def test_the_us_profile_denies_and_leaves_the_lender_s_own_words_alone(profile, word):
    translator = ENGLISH.speaking(lambda: vocabulary_of({"profile": profile}))
    said = translator.render(say("report.own_withdrawn", values=("refused late",)))
    assert said.endswith(f'"refused late" is withdrawn, and is neither approved nor {word}.')


@pytest.mark.parametrize("translator", [ENGLISH, FRENCH])
def test_the_window_and_the_reports_name_no_key_of_the_study_file(translator):
    note = say("read.titles", row=3, count=2)
    assert "header_row" not in translator.speaking(lambda: vocabulary_of({})).render(note)
    assert "(header_row)" in translator.render(note)


def test_dollars_and_a_single_input_follow_each_language():
    assert ENGLISH.render(with_unit("number", 4_080_000, "USD")) == "$4,080,000"
    titles = [french(say("title.blind_search", inputs=n, cutoff="1")) for n in (1, 12)]
    assert titles == ["Autre modèle à une variable, seuil 1", "Autre modèle à 12 variables, seuil 1"]


@pytest.fixture(scope="module")
def tested():
    settings = outcomes.settings(["concession", "days"])
    settings["test"][0]["name"] = "Pricing exception"
    settings["test"][1]["controls"] = ["inc_k"]
    frame = outcomes.applications(4000, planted=["concession", "days"]).rename(columns={"income": "inc_k"})
    frame.loc[(frame.race == "Black") & (frame.id % 3 > 0), "concession"] = "N"
    settings["existing"]["controls"] = ["score", "inc_k"]
    kept = frame[["race", "sex", "score", "inc_k", "concession", "days", "approved", "branch"]]
    return run_on(kept, column={"inc_k": {"label": "Yearly income"}}, **settings)


@pytest.mark.slow
def test_a_usual_outcome_is_something_that_borrowers_get(tested):
    finding = next(x for x in findings_of(tested) if (x.kind, x.group) == ("Pricing exception", "Black"))
    points = f"{100 * finding.shortfall.value:.1f} points"
    said = ENGLISH.render(statement(tested, finding))
    assert said.startswith(f"Black borrowers get a pricing exception {points} less often than White borrowers")


@pytest.mark.slow
def test_a_label_is_in_the_report_and_in_no_table(tested):
    document = build.build_report(project_of(tested), ENGLISH)
    assert '"Yearly income"' in words(first_page(document))
    assert "inc_k" not in words(first_page(document))
    assert "inc_k" not in words([x for x in document.blocks if getattr(x, "style", "") != "code"])
    tables = result_tables(tested)
    assert "inc_k" in set(tables["regressions"].term)
    assert not [name for name, table in tables.items() if "Yearly income" in table.to_csv()]


@pytest.mark.slow
def test_a_caveat_is_once_on_the_first_page_and_once_in_each_section(tested):
    document = build.build_report(project_of(tested), ENGLISH)
    assert words(first_page(document)).count(FACTOR) == 1
    starts = [at for at, x in enumerate(document.blocks) if isinstance(x, Text) and x.style == "section"]
    texts = [words(document.blocks[a:b]) for a, b in zip(starts, [*starts[1:], None], strict=True)]
    assert [text.count(FACTOR) for text in texts if " after controls (95%" in text] == [1, 1]
    assert sum(f"{FACTOR} could explain what remains of any gap after controls." in text for text in texts) == 2


@pytest.mark.slow
def test_a_stage_s_controls_are_listed_under_its_first_table_alone(tested):
    text = words(build.build_report(project_of(tested), ENGLISH).blocks)
    assert text.count("Days: before and after controls, in") == len(tested.attributes) > 1
    assert text.count('The controls are "Yearly income".') == 1


@pytest.mark.slow
def test_a_long_table_of_gaps_leaves_out_only_small_groups_with_nothing_material():
    sizes = {"White": (400, 300), "A": (200, 150), "B": (200, 150), "C": (200, 150), "few": (20, 15), "worst": (20, 0)}
    rows = [(group, int(at < approved)) for group, (n, approved) in sizes.items() for at in range(n)]
    frame = pd.DataFrame(rows, columns=["race", "approved"]).assign(rate=lambda x: 5 + x.index % 7 / 10)
    existing = {"decision": "approved", "approved": [1], "price": "rate"}
    results = run_on(frame, attribute=[{"column": "race", "reference": "White"}], existing=existing)
    blocks = build.build_report(project_of(results), ENGLISH).blocks
    table = next(x for x in blocks if isinstance(x, ReportTable) and x.headings[-1].text == "To settle")
    assert {line[1].text for line in table.lines} == {"A", "B", "C", "worst"}
    assert '"disparities" has 5 more lines' in words(blocks)


@pytest.mark.slow
def test_a_caveat_that_holds_for_some_stages_stays_beside_each_of_their_figures(tested):
    assert (tested.lacks_credit_score("Days"), tested.lacks_credit_score("Pricing exception")) == (True, False)
    texts = [f"A gap. {ENGLISH.render(say('headline.no_credit_score'))}"] * 2
    assert caveats_once(texts, tested, ENGLISH) == texts


@pytest.mark.slow
def test_the_long_form_has_every_finding_and_the_short_one_counts_the_other_material_ones(tested):
    findings, render = findings_of(tested), in_terms_of(tested, ENGLISH).render
    assert sum("95% interval" in render(each) for each in at_length(tested)[1][: len(findings)]) == len(findings)
    assert in_short(tested)[0][-1] == say("findings.left_out", n=sum(each.is_material for each in findings) - 1)


@pytest.mark.slow
def test_the_first_of_a_month_is_an_ordinal_in_french(tested, monkeypatch):
    monkeypatch.setattr(build, "date", type("Day", (), {"today": lambda: date(2027, 1, 1)}))
    assert "le 1er janvier 2027" in words(build.build_brief(project_of(tested), FRENCH).blocks)


def test_every_hmda_field_has_a_label_in_both_languages_and_the_title_has_the_lender_s_name(tmp_path):
    assert {*REGISTER, *MODIFIED, *EXPORTED} - {UNREAD} <= {x for x, own in LABELS.items() if own["en"] and own["fr"]}
    (path := tmp_path / "lar.txt").write_text(register(*overcharging(60)))
    assert HmdaFile.read(path).study().title == "HMDA 2025 Made-up Bank"
