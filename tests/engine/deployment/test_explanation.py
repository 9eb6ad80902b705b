"""One applicant's explanation, against the points table by hand and against `apply`."""

from dataclasses import replace

import docx
import pandas as pd
import pytest
from pypdf import PdfReader
from scipy.special import logit

from fairdesk.cli import main
from fairdesk.engine.base import ENGLISH, FairDeskError
from fairdesk.engine.deployment.decisions import saved_policy, with_own_model
from fairdesk.engine.deployment.explanation import LeastChange, explain, rows_with_id
from fairdesk.engine.policies.file import policy_bytes
from tests.engine.card_lender import run_of, study_in
from tests.engine.lender import loans, results_of

pytestmark = pytest.mark.slow
PEOPLE = pd.DataFrame(
    [
        ("007", 30, 2, "Rent", "no"),  # 600 + 7 − 20 − 6 = 581
        ("7", 10, 20, "Own", "yes"),
        ("A-12", 50, 1, "Rent", "no"),  # 542: no one input is enough
        ("twice", 22, 5, "Rent", "yes"),  # 598, and approved by override
        ("twice", 10, 20, "Own", "yes"),
        ("0042", 36, 13, "Rent", "no"),  # 580
    ],
    columns=["id", "debt", "years", "home", "granted"],
)


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    study = study_in(tmp_path_factory.mktemp("card"), repair=None)
    return saved_policy(with_own_model(run_of(study).results), "existing")


def table_of(saved, frame=PEOPLE):
    return saved.schema.from_frame(frame, saved.columns)


def least(saved, row):
    return LeastChange(saved, table_of(saved, PEOPLE.iloc[[row]])).find()


def test_an_id_is_found_as_it_is_written(saved):
    table = table_of(saved)
    found = [rows_with_id(saved, table, each) for each in ("007", "7", " a-12", "twice", "42")]
    assert found == [[0], [1], [2], [3, 4], [5]]
    assert rows_with_id(saved, table_of(saved, PEOPLE.drop(columns="id")), "3") == [2]
    for wanted, which, words in (
        ("8", None, 'no "8"'),
        ("", None, 'no ""'),
        ("twice", None, "2 rows"),
        ("7", 0, "1 row"),
    ):
        with pytest.raises(FairDeskError, match=words):
            explain(saved, table, wanted, which)


def test_the_points_and_the_least_change_are_those_of_the_card(saved):
    fall = explain(saved, table_of(saved), "007").waterfall
    assert (fall.start, fall.steps, fall.cutoff) == (
        600 + 30 + 18 + 11,
        {"debt": 7 - 30, "years": -20 - 18, "home": -6 - 11},
        600,
    )
    assert least(saved, 0) == {"debt": 20}
    assert least(saved, 5) == {"debt": 35}
    assert least(saved, 2) == {"debt": 20}
    fixed = replace(saved, protected=("debt",))
    assert least(fixed, 0) == {"years": 13}
    assert least(fixed, 2) == {}
    strict = replace(saved, policy=replace(saved.policy, rule=replace(saved.policy.rule, cutoff=630)))
    assert least(strict, 2) == {"debt": 20, "years": 13}


def test_no_letter_goes_to_one_whom_the_lender_approved(saved):
    overridden = explain(saved, table_of(saved), "twice", 1)
    assert ENGLISH.render(overridden.headline) == "Application twice: fails your cut-off, but was approved"
    assert not overridden.letter
    assert "explain.was_approved" in [getattr(words, "key", "") for words, _ in overridden.paragraphs]


@pytest.mark.parametrize("method", ["full", "blind", "blind_tilt", "group_cutoffs", "flip"])
def test_any_policy_gives_the_reasons_of_apply_and_a_change_that_works(method):
    results, frame = results_of("trained"), loans(40, seed=5)
    saved = saved_policy(results, next(x.name for x in results.candidates.values() if x.policy.method == method))
    decided, turned = saved.decide(frame), 0
    for row in decided.index[decided.approved == 0][:3]:
        found = explain(saved, table_of(saved, frame), frame.id[row])
        reasons = [ENGLISH.format_field(words, "") for words, style in found.letter if style == "bullet"]
        assert reasons == decided.filter(like="reason").loc[row].dropna().tolist()
        if (fall := found.waterfall).unit == "log_odds":
            assert fall.start + sum(fall.steps.values()) == pytest.approx(logit(decided.score[row]))
        change = LeastChange(saved, table_of(saved, frame.loc[[row]])).find()
        assert not {"age", "sex"} & set(change)
        assert saved.decide(frame.loc[[row]].assign(**change)).approved.item() == bool(change)
        turned += bool(change)
    assert turned or method == "flip"


def test_a_policy_of_an_earlier_release_changes_no_protected_column_either():
    saved, frame = saved_policy(results_of("trained"), "full"), loans(60, seed=5)
    refused = [table_of(saved, frame.loc[[row]]) for row in frame.index[saved.decide(frame).approved == 0]]

    def changed(protected):
        return {name for one in refused for name in LeastChange(replace(saved, protected=protected), one).find()}

    assert "age" in changed(())
    assert not {"age", "sex"} & changed(None)


def test_the_command_writes_the_page_and_the_letter_safely(saved, tmp_path, capsys, qapp):
    policy, file, out = tmp_path / "own.fairpolicy", tmp_path / "new.csv", tmp_path / "out"
    PEOPLE.to_csv(file, index=False)

    def command(id, *more, **changes):
        policy.write_bytes(policy_bytes(replace(saved, **changes)))
        return main(["explain", str(policy), str(file), "--id", id, "--out", str(out), *more])

    def letter():
        return " ".join(each.text for each in docx.Document(out / "letter.docx").paragraphs)

    assert (command("nobody"), out.exists()) == (2, False)
    assert command("007") == 0
    assert "- Too short a time in the job\n- Debts too high for the income\n- home\n" in capsys.readouterr().out
    assert all(each in letter() for each in ("1002.9", "Equal Credit Opportunity Act prohibits", "Too short a time"))
    assert letter().startswith("[Lender's name and address]")
    assert "[Replace each name of a column" in letter()
    page = " ".join(PdfReader(out / "explanation.pdf").pages[0].extract_text().split())
    assert all(each in page for each in ("Application 007: denied", "20 instead of 30"))
    assert command("007", language="fr", law="eu") == 0
    assert all(each in letter() for each in ("Madame, Monsieur", "article 15", "article 22", "article 86"))
    assert "1002.9" not in letter()
    assert (command("7"), (out / "letter.docx").exists()) == (0, False)
    (out / "letter.docx").write_text("the officer's own")
    assert (command("007"), (out / "letter.docx").read_text()) == (2, "the officer's own")
    assert command("007", "--replace") == 0
