"""Words for "not known", invisible characters and misspellings among an attribute's values."""

import pandas as pd
import pytest

from fairdesk.engine.base import ENGLISH, FairDeskError
from fairdesk.engine.large_files import audit
from fairdesk.engine.monitoring.measure import measure_period
from fairdesk.engine.policies.models.inputs import Input
from fairdesk.engine.portfolio.groups import GroupRule
from fairdesk.engine.portfolio.spellings import near_twins, words_for_unknown
from fairdesk.engine.project.project import Project
from fairdesk.engine.reading.loading import table_from_frame
from fairdesk.engine.run import run_study
from fairdesk.engine.study import parse_study
from tests.engine.lender import written
from tests.engine.studies import DECIDED, copies, run_on, warned

NOT_KNOWN = (
    "Not Available;Race Not Available;N/A;n.a.;NA;NOT_PROVIDED;Declined;Prefer not to say;I do not wish to provide it;"
    "Don’t know;?;--;XNA;7 - Not applicable;Unknown/Not reported;undisclosed;(blank);Refused to answer;"
    "Information not provided by applicant in mail, internet, or telephone application;"
    "Non renseigné;NON RENSEIGNEE;non communiqué(e);Inconnue;NSP;N/C;Ne souhaite pas répondre;sans objet;Refus;"
    "Unknown race;Missing data;U - Unknown;Unknown (9);Not provided (online);PreferNotToSay;Opted out;Didn't answer;"
    "Unable to determine;Pas d'info;Keine Angabe;unbekannt;No informado;Não informado;Sconosciuto;onbekend"
)
ANSWERS = "None;Other;Not Hispanic or Latino;Non-binary;non marié;Joint;Unmarried;Sans emploi;No;Non;+;Other/Unknown"


def people(**sizes):
    return copies("group approved", *((name, yes, size // 2) for name, size in sizes.items() for yes in (0, 1)))


def sizes_of(results, attribute="group"):
    return {group: each.applicants for group, each in results.audit("existing", attribute).counts.items()}


def test_words_for_not_known_are_told_from_answers():
    assert words_for_unknown([*NOT_KNOWN.split(";"), *ANSWERS.split(";")]) == NOT_KNOWN.split(";")
    assert words_for_unknown(["FR", "NA", "n/a"]) == ["n/a"]
    assert words_for_unknown(["M", "F", "U"]) == ["U"]
    assert words_for_unknown(["M", "S", "U", "Other (not specified)", "Asian (unspecified)"]) == []


def test_a_word_for_not_known_is_never_the_default_reference():
    results = run_on(people(a=60, b=40, Declined=100, NSP=2), attribute=[{"column": "group"}])
    assert (results.attributes["group"].reference, sizes_of(results)) == ("a", {"a": 60, "b": 40, "unknown": 102})
    assert "(Declined: 100 rows and NSP: 2 rows)" in ENGLISH.render(results.warnings[0])


@pytest.mark.parametrize(
    ("attribute", "sizes", "noted"),
    [
        ({"reference": "declined"}, {"a": 60, "b": 40, "Declined": 100}, False),
        ({"groups": {"a": ["a"], "x": ["b", "declined"]}}, {"a": 60, "x": 140}, False),
        ({"groups": {"a": ["a", "b"], "x": "*"}}, {"a": 100, "x": 100}, False),
        ({"groups": {"a": ["a"], "x": "*"}}, {"a": 60, "x": 40, "unknown": 100}, True),
        ({"unknown": ["Declined"]}, {"a": 60, "b": 40, "unknown": 100}, False),
    ],
)
def test_a_study_that_places_such_a_word_gets_what_it_asked(attribute, sizes, noted):
    results = run_on(people(a=60, b=40, Declined=100), attribute=[{"column": "group"} | attribute])
    assert (sizes_of(results), "groups.not_known" in warned(results)) == (sizes, noted)


def test_an_attribute_left_with_one_group_says_why():
    with pytest.raises(FairDeskError, match=r"fewer than two groups.*Declined: 10 rows"):
        run_on(people(a=60, Declined=10))


def test_intersections_and_segments_have_no_such_group():
    frame = pd.concat(people(a=40, b=40).assign(sex=sex, area=sex) for sex in ("F", "M", "non précisé"))
    attributes = [{"column": "group"}, {"column": "sex"}, {"cross": ["group", "sex"]}]
    results = run_on(frame.reset_index(drop=True), {"segment": "area"}, attribute=attributes)
    assert sizes_of(results, "group × sex") == {"a × F": 40, "a × M": 40, "b × F": 40, "b × M": 40, "unknown": 80}
    assert results.segments == ("F", "M", "unknown")
    assert [each.values["column"] for each in results.warnings if each.key == "groups.not_known"] == ["sex", "area"]


def test_a_later_period_s_own_word_for_not_known_does_not_join_the_rest(tmp_path):
    results = run_on(people(a=60, b=40), attribute=[{"column": "group", "groups": {"a": ["a"], "x": "*"}}])
    later = written(people(a=60, c=40, Withheld=4), tmp_path / "later.csv")
    counts = measure_period(Project(results.study, results), later, "Q2").audit("group").counts
    assert {group: each.applicants for group, each in counts.items()} == {"a": 60, "x": 40, "unknown": 4}


@pytest.mark.parametrize("chunked", [False, True])
def test_invisible_characters_do_not_count_and_a_near_twin_is_named(chunked, tmp_path, monkeypatch):
    sizes = {"man": 100, "man\u200b": 2, "\ufeffma\xadn": 2, "man.": 4, "woman\u200e": 80, "\u200b": 2, "Declined": 6}
    people(**sizes).to_parquet(file := tmp_path / "loans.parquet")
    monkeypatch.setattr(audit, "MOST_ROWS_WHOLE", 10 if chunked else 1000)
    study = parse_study({"data": {"file": str(file)}, "existing": DECIDED, "attribute": [{"column": "group"}]})
    results = run_study(study)
    assert results.provenance.chunked == chunked
    assert sizes_of(results) == {"man": 104, "man.": 4, "woman": 80, "unknown": 8}
    twin = {"column": "group", "value": "man.", "usual": "man", "rows": 4, "usual_rows": 104}
    assert warned(results)["groups.near_twin"] == twin
    assert warned(results)["groups.not_known"]["found"][0].values == {"value": "Declined", "rows": 6}


def test_a_twin_that_the_study_has_merged_is_not_named():
    attribute = {"column": "group", "groups": {"man": ["man", "man."], "woman": ["woman"]}}
    assert "groups.near_twin" not in warned(run_on(people(man=60, woman=60, **{"man.": 2}), attribute=[attribute]))


@pytest.mark.parametrize(
    "pair", ["Whtie White", "Femal female", "marie marié", "wooman woman", "men man", "Male M", "F Female"]
)
def test_a_misspelling_is_a_near_twin(pair):
    rare, usual = pair.split()
    assert list(near_twins([(rare, 3), (usual, 300)])) == [(rare, usual)]


@pytest.mark.parametrize(
    "pair",
    [
        "woman;man",
        "female;male",
        "F;M",
        "#;man",
        "<25;25",
        "A-;A",
        "no 2;no 1",
        "Gambia;Zambia",
        "AIAN;Asian",
        "Iraq;Iran",
        "Iceland;Ireland",
    ],
)
def test_another_value_is_no_near_twin(pair):
    rare, usual = pair.split(";")
    assert not list(near_twins([(rare, 3), (usual, 300)]))


def test_what_was_saved_with_an_invisible_character_still_matches():
    table = table_from_frame(pd.DataFrame({"sex": ["man", "man\u200b", "woman\u200b"]}), {}, ())
    saved = ("man", "man\u200b", "woman\u200b")
    assert GroupRule("sex", "sex", "text", {each: (each,) for each in saved}).assign(table).tolist() == [0, 0, 2]
    assert Input("sex", "text", saved).encode(table).tolist() == [0, 0, 2]
