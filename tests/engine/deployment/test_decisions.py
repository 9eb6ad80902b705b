import io
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from fairdesk.engine.base import ENGLISH, FairDeskError
from fairdesk.engine.deployment.decisions import apply_policy, saved_policy, why_not_saveable
from fairdesk.engine.policies.file import load_policy, policy_bytes
from fairdesk.export.csv_file import table_bytes
from tests.engine.lender import METHODS, REPAIR, loans, results_for, results_of, study_of, written

REASONS = ["reason_1", "reason_2", "reason_3", "reason_4"]
REPAIRED = ["trained", "per_loan", "scored", "decided"]


def chosen(kind, method):
    results = results_of(kind)
    return saved_policy(results, results.remedies.verdicts[-1].choices[method])


def from_file(saved, path):
    return pd.read_csv(
        io.BytesIO(table_bytes(apply_policy(saved, path).sheet)), dtype={"id": str} | dict.fromkeys(REASONS, str)
    )


def said(decisions):
    return " ".join(map(ENGLISH.render, decisions.notes))


@pytest.mark.slow
def test_every_method_has_a_choice_to_save():
    results = results_for(study_of("trained", repair=REPAIR | {"confidence": 0.5}), loans())
    assert {results.candidates[name].policy.method for name in results.chosen} == set(METHODS)


def test_a_row_left_out_of_a_file_with_no_id_is_said_to_shift_the_decisions(tmp_path):
    saved, rows = chosen("scored", "cutoff"), loans(5)
    holed = rows.reindex([0, 1, -1, 2, 3, 4])
    for frame, warned in ((holed.drop(columns="id"), True), (holed, False), (rows.drop(columns="id"), False)):
        assert ("may not match" in said(apply_policy(saved, written(frame, tmp_path / "new.csv")))) == warned


@pytest.mark.slow
@pytest.mark.parametrize("kind", REPAIRED)
def test_the_test_rows_give_the_studys_figures(kind, tmp_path):
    results, rows = results_of(kind), loans().query("part == 'test'")
    bands = pd.cut(rows.age, [0, 34, 55, 99], labels=["young", "middle", "old"])
    for name in [*results.chosen, *(["full", "blind"] if results.study.trains else [])]:
        (tmp_path / "p").write_bytes(policy_bytes(saved_policy(results, name)))
        saved = load_policy(tmp_path / "p")
        assert saved.policy == results.candidates[name].policy
        decided = saved.decide(rows.drop(columns=["status", "part"]))
        for group, counts in results.audit(name, "age", rows="test").counts.items():
            # Three standard deviations of the widest lottery there could be.
            room = 1.5 * counts.applicants**0.5 if saved.policy.rule.randomised else 1e-9
            assert decided.approved[bands == group].sum() == pytest.approx(counts.approved, abs=room)
            good = decided.approved[(bands == group) & (rows.status == "repaid")].sum()
            assert good == pytest.approx(counts.good_approved, abs=room)
        assert (decided.reason_1.isna() == (decided.approved == 1)).all()


@pytest.mark.slow
@pytest.mark.parametrize("ids", [True, False])
@pytest.mark.parametrize(
    ("kind", "method"),
    [("trained", "flip"), ("per_loan", "blind_tilt"), ("scored", "group_cutoffs"), ("decided", "flip")],
)
def test_the_same_decision_alone_in_any_order_and_from_any_file(kind, method, ids, tmp_path):
    saved, rows = chosen(kind, method), loans(150, 5).drop(columns=[] if ids else ["id"])
    together = saved.decide(rows)
    shuffled = rows.sample(frac=1, random_state=0)[rows.columns[::-1]]
    pd.testing.assert_frame_equal(saved.decide(shuffled).sort_index(), together, check_exact=True)
    for row in (0, *together.index[together.approved == 0][:2]):
        pd.testing.assert_frame_equal(saved.decide(rows.loc[[row]]), together.loc[[row]], check_exact=True)
    french = written(rows.rename(columns=str.upper), tmp_path / "fr.csv", sep=";", decimal=",")
    assert from_file(saved, french).approved.tolist() == together.approved.tolist()
    plain = written(rows, tmp_path / "new.csv")
    pd.testing.assert_frame_equal(from_file(saved, plain), together, check_dtype=False)
    # pandas reads the ids as numbers.
    assert saved.decide(pd.read_csv(plain)).approved.tolist() == together.approved.tolist()


@pytest.mark.slow
def test_the_same_decisions_in_another_process(tmp_path):
    saved, data = chosen("trained", "flip"), written(loans(300, 5), tmp_path / "new.csv")
    (tmp_path / "p").write_bytes(policy_bytes(saved))
    script = (
        "import sys, pathlib; from fairdesk import load_policy\n"
        "from fairdesk.engine.deployment.decisions import *; from fairdesk.export.csv_file import table_bytes\n"
        "pathlib.Path(sys.argv[3]).write_bytes(table_bytes(apply_policy(load_policy(sys.argv[1]), sys.argv[2]).sheet))"
    )
    subprocess.run([sys.executable, "-c", script, tmp_path / "p", data, tmp_path / "out"], check=True)
    assert (tmp_path / "out").read_bytes() == table_bytes(apply_policy(saved, data).sheet)


def test_a_blind_policy_needs_no_protected_column_and_keeps_its_cautions(tmp_path):
    saved, rows = chosen("trained", "blind_tilt"), loans(100, 5)
    decisions = apply_policy(saved, written(rows.drop(columns=["age", "sex", "status"]), tmp_path / "new.csv"))
    assert (decisions.rows, decisions.approved) == (100, saved.decide(rows).approved.sum())
    assert saved.attribute_use == "training"
    assert "legal review" in said(decisions)
    assert "100 rows" in ENGLISH.render(decisions.headline)


def test_every_absent_column_is_named_at_once(tmp_path):
    path = written(loans(20).drop(columns=["age", "debt"]), tmp_path / "new.csv")
    with pytest.raises(FairDeskError, match=r'new.csv lacks 2 columns .* "age" and "debt"'):
        apply_policy(chosen("trained", "group_cutoffs"), path)


def test_missing_markers_recodes_and_unseen_categories():
    saved, rows = saved_policy(results_of("trained"), "blind"), loans(60, 5)

    def scores(**cells):
        return saved.decide(rows.assign(**cells)).score.tolist()

    assert scores(history=999) == scores(history=np.nan) != scores(history=998)
    assert scores(home=" OWNER") == scores(home="own") != scores(home="rent")
    assert scores(home="boat") == scores(home=None)
    odd = rows.assign(home=["boat"] * 7 + ["own"] * 53, debt=["high"] * 2 + ["0.25"] * 58)
    attrs = saved.decide(odd).attrs
    assert (attrs["unseen_categories"], attrs["not_numbers"]) == ({"home": 7}, {"debt": 2})


def test_an_unknown_group_keeps_the_base_decision_and_is_counted():
    rows = loans(200, 5).assign(age=np.nan)
    decided = chosen("scored", "group_cutoffs").decide(rows)
    assert decided.approved.tolist() == (rows.bureau >= 620).astype(int).tolist()
    assert decided.attrs["unknown_groups"] == 200


def test_no_score_is_a_refusal_that_says_so():
    rows = loans(3, 5).assign(bureau=[np.nan, 900, 100])
    for saved in (saved_policy(results_of("scored"), "existing"), chosen("scored", "blind_tilt")):
        decided = saved.decide(rows)
        assert decided.approved.tolist() == [0, 1, 0]
        assert decided.reason_1.fillna("").tolist() == ['No score in the column "bureau"', "", "bureau"]


def test_a_recorded_decision_cannot_be_saved():
    results = results_of("audit")
    assert why_not_saveable(results.audited.policy).key == "saved.recorded"
    with pytest.raises(FairDeskError, match="not a rule"):
        saved_policy(results, "existing")


def test_an_empty_frame_and_a_repeated_index():
    saved, rows = chosen("trained", "flip"), loans(6, 5)
    assert list(saved.decide(rows.iloc[:0]).columns) == ["id", "approved", "score", *REASONS, "review"]
    decided = saved.decide(rows.set_axis([7] * 6))
    assert (decided.index.tolist(), decided.id.tolist()) == ([7] * 6, rows.id.tolist())


def test_ids_are_written_as_they_came_and_are_no_formula(tmp_path):
    rows = loans(5, 5).assign(id=["007", "999", "=1+1", "ab", "AB"])
    decided = from_file(chosen("scored", "cutoff"), written(rows, tmp_path / "new.csv"))
    assert decided.id.tolist() == ["007", "999", "'=1+1", "ab", "AB"]


def test_an_age_from_dates_and_rows_outside_the_study(tmp_path):
    def dated(rows):
        return rows.assign(born=[f"{2024 - age}-03-15" for age in rows.age]).drop(columns="age")

    study = study_of(
        "scored",
        data={"keep": {"home": ["rent", "family"]}},
        column={"age": {"birth_date": "born", "as_of": "2024-12-31"}},
        repair=REPAIR | {"methods": ["group_cutoffs"]},
    )
    saved, rows = saved_policy(results_for(study, dated(loans())), "group_cutoffs-0.03"), loans(100, 5)
    pd.testing.assert_frame_equal(saved.decide(dated(rows)), saved.decide(rows))
    outside = rows.home.str.startswith("own").sum()
    assert f"like those in {outside} rows" in said(apply_policy(saved, written(dated(rows), tmp_path / "new.csv")))
    with pytest.raises(FairDeskError, match=r'"age" \(or the dates "born"'):
        saved.decide(rows.drop(columns="age"))
