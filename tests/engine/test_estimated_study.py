"""An estimated attribute, wherever a declared one works. The truth is that of the groups that the lender never saw."""

import io
import re
import zipfile
from functools import cache

import numpy as np
import pandas as pd
import pytest
from pypdf import PdfReader
from scipy.stats import norm

from fairdesk import estimate, load_policy, result_tables
from fairdesk.cli import main
from fairdesk.engine.base import Progress
from fairdesk.engine.large_files import audit
from fairdesk.engine.monitoring.measure import measure_period
from fairdesk.engine.policies.models.applicants import Applicants
from fairdesk.engine.project.file import load_project, save_project
from fairdesk.engine.project.project import Project
from fairdesk.engine.reading.loading import table_from_frame
from fairdesk.engine.run import run, run_study
from fairdesk.engine.study import parse_study, save_study
from fairdesk.session.slider import slider_for
from tests.engine.residents import RACE, SEX, lend, loan_file, residents, true_gap
from tests.engine.studies import (
    DECIDED,
    REPAID,
    check_absent_figures_have_reasons,
    line,
    lines,
    run_on,
    tables_on,
    warned,
)

pytestmark = pytest.mark.slow

EXAMINED = DECIDED | {"price": "rate", "controls": ["score", "income"]}
REPAIR = {"attribute": "race", "criterion": "demographic_parity", "limits": [0.04], "groups": ["White", "Black"]}


def holds(found, truth):
    """Within the interval, widened by half, so that one of many figures does not fail by chance."""
    return abs(found["value"] - truth) < 0.75 * (found["high"] - found["low"])


def study_at(path, **settings):
    return parse_study({"data": {"file": str(path), "id": "id"}, "attribute": RACE, "existing": DECIDED} | settings)


@cache
def examined():
    """Cars are lent to Black applicants more than cards are, and only there are they refused for their race."""
    frame = residents(40_000, 5)
    car = np.random.default_rng(0).random(len(frame)) < np.where(frame.truth == "Black", 0.7, 0.4)
    frame = lend(frame, by_race=0.2 * car, overcharge=0.2).assign(product=np.where(car, "car", "card"))
    frame["age"] = np.where(frame.id % 3, "old", "young")
    frame["reason"] = np.where(frame.approved, None, np.where((frame.truth == "Black") & (frame.id % 2 == 0), "x", "y"))
    race = RACE | {"shares": frame.truth.value_counts(normalize=True).to_dict()}
    attributes = [race, {"column": "age"}, {"cross": ["race", "age"], "reference": "White × old"}]
    existing = EXAMINED | {"score": "score", "cutoff": 660, "reasons": ["reason"]}
    return frame, run_on(
        loan_file(frame), {"segment": "product"}, attribute=attributes, outcome=REPAID, existing=existing
    )


@pytest.mark.parametrize("segment", [None, "car", "card"])
def test_rates_prices_and_gaps_after_controls_in_each_segment(segment):
    frame, results = examined()
    frame = frame if segment is None else frame[frame["product"] == segment]
    truths = {
        "approval_gap": true_gap(frame),
        "eod": true_gap(frame[frame.repaid == 1]),
        "fpr_gap": true_gap(frame[frame.repaid == 0]),
        "price_gap": -true_gap(frame[frame.approved == 1], "rate"),
        "adjusted_price_gap": 0.2,
        "smd": 0.4,
    } | ({"adjusted_approval_gap": 0.2 * (segment == "car")} if segment else {})
    found = lines(result_tables(results)["disparities"], segment=segment, group="Black").set_index("metric")
    assert [metric for metric, truth in truths.items() if not holds(found.loc[metric], truth)] == []
    # The width that chance alone gives, before the interval is stretched.
    gap = found.loc["approval_gap"]
    assert 2 * 1.96 * gap["value"] / norm.isf(gap["p_value"] / 2) < 0.08


def test_intersections_focal_points_reasons_and_scores():
    frame, results = examined()
    tables = result_tables(results)
    check_absent_figures_have_reasons(tables)
    both = frame.assign(truth=frame.truth + " × " + frame.age)
    found = line(tables["disparities"], group="Black × young", metric="approval_gap")
    assert holds(found, true_gap(both, group="Black × young", reference="White × old"))
    first = tables["focal_points"].query("stage == 'denial' and attribute == 'race'").iloc[0]
    assert (first.segment, first.group, first.finding) == ("car", "Black", "material")
    assert line(tables["denial_reasons"], group="Black", reason="x")["share"] == pytest.approx(0.5, abs=0.05)
    black = frame[frame.truth == "Black"]
    good = black.repaid == 1
    area = (black.score.rank()[good].mean() - (good.sum() + 1) / 2) / (~good).sum()
    assert line(tables["performance"], group="Black")["auc"] == pytest.approx(area, abs=0.025)
    refused = 1 - black.approved[black.score >= 660].mean()
    assert line(tables["overrides"], group="Black")["passed_refused_rate"] == pytest.approx(refused, abs=0.03)
    assert "price" not in set(lines(tables["focal_points"], group="Multiracial").stage)
    totals = lines(tables["groups"]).groupby("attribute").n.sum()
    assert totals.tolist() == pytest.approx([len(frame)] * 3)


def test_each_table_says_what_is_estimated_and_regressions_are_absent():
    tables = result_tables(examined()[1])
    for name, table in tables.items():
        if "attribute" in table:
            assert table.estimated.tolist() == (table.attribute != "age").tolist(), name
    absent = line(tables["disparities"], group="Black", metric="denial_odds_ratio")
    assert absent["value"] is None
    assert "A regression needs each applicant's group" in absent["note"]
    assert line(tables["disparities"], group="young", metric="denial_odds_ratio")["value"] == pytest.approx(1, abs=0.1)


def test_sex_from_first_names():
    frame = lend(residents(10_000), by_race=0)
    frame["approved"] *= (frame.true_sex == "men") | (frame.id % 5 > 0)
    found = line(tables_on(loan_file(frame), attribute=SEX, profile="eu")["disparities"], metric="approval_gap")
    assert found["value"] == pytest.approx(true_gap(frame, group="women", by="true_sex", reference="men"), abs=0.01)


def test_a_branch_that_overcharges_stands_out_though_branches_differ_in_their_mix():
    frame = residents(24_000, 2)
    frame["branch"] = [f"b{each}" for each in pd.qcut(frame.tract.rank(method="first"), 8, labels=False)]
    frame = lend(frame, by_place=0.3, overcharge=0.4 * (frame.branch == "b3"))
    found = tables_on(loan_file(frame), attribute=RACE, existing=EXAMINED | {"decided_by": ["branch"]})["outliers"]
    accused = found[found.finding == "material"]
    assert accused[["unit", "group", "target"]].to_numpy().tolist() == [["b3", "Black", "price"]]
    assert accused.low.item() < 0.4 < accused.high.item()


def proxied(rows, seed):
    """`savings` tells race, and little else."""
    frame = lend(residents(rows, seed), seed)
    rng = np.random.default_rng(seed)
    frame["savings"] = np.round(rng.normal(size=rows) - 1.2 * (frame.truth == "Black") + 0.25 * frame.repaid, 2)
    return frame


@cache
def repaired():
    frame = proxied(60_000, 7)
    settings = {"data": {"file": "loans.csv", "id": "id"}, "attribute": RACE, "outcome": REPAID, "money": {"loss": 3}}
    methods = ["cutoff", "flip", "group_cutoffs", "blind_tilt", "blind_search", "scorecard"]
    study = parse_study(settings | {"repair": REPAIR | {"methods": methods}})
    return frame, run(study, table_from_frame(loan_file(frame).drop(columns=["approved", "rate"])), Progress())


def test_a_blind_remedy_meets_its_limit_between_the_true_groups():
    done, fresh = repaired()[1], proxied(200_000, 8)
    applicants = Applicants(table_from_frame(fresh))
    gaps = {
        name: true_gap(fresh.assign(approved=done.results.candidates[name].policy.rule.approval(applicants)))
        for name in ("blind", "blind_tilt-0.04", "scorecard-0.04")
    }
    assert gaps["blind"] > 0.15
    assert [gaps["blind_tilt-0.04"], gaps["scorecard-0.04"]] == pytest.approx([0.04, 0.04], abs=0.035)
    refused = [each.values["method"].key for each in done.results.warnings if each.key == "repair.estimated"]
    assert refused == ["method.flip", "method.group_cutoffs"]
    assert "only a probability" in line(result_tables(done.results)["choices"], method="flip")["note"]
    assert set(result_tables(done.results)["estimates"].policy) >= {"full", "blind", "blind_tilt-0.04"}


def test_the_causes_are_those_of_the_true_groups():
    frame, done = repaired()
    tables, black = result_tables(done.results), frame.truth == "Black"
    area = 1 - (frame.savings.rank()[black].mean() - (black.sum() + 1) / 2) / (~black).sum()
    assert line(tables["proxies"], group="Black", input="savings")["auc"] == pytest.approx(area, abs=0.025)
    assert set(lines(tables["drivers"], group="Black").input[:2]) == {"score", "savings"}
    assert line(tables["proxies"], group="Multiracial", input="savings")["auc"] is None


def test_the_tune_rows_weights_owe_nothing_to_the_test_rows():
    frame = loan_file(proxied(6000, 1)).assign(part=np.resize(["fit", "tune", "test"], 6000))
    other = frame.assign(surname=frame.surname.where(frame.part != "test", "Washington"))
    settings = {"attribute": RACE, "outcome": REPAID, "existing": {"score": "score", "cutoff": 680}}
    settings |= {"split": {"column": "part"}, "repair": REPAIR | {"methods": ["cutoff"]}}
    first, second = (tables_on(each, **settings)["candidates"].tune_gap for each in (frame, other))
    assert first.notna().sum() > 10
    pd.testing.assert_series_equal(first, second)


def test_the_slider_gives_the_figures_of_a_run():
    frame = loan_file(lend(residents(6000)))

    def at(cutoff):
        existing = {"score": "score", "cutoff": cutoff}
        study = study_at("loans.csv", existing=existing, outcome=REPAID, data={"file": "a", "segment": "product"})
        return run(study, table_from_frame(frame), Progress())

    start, end = at(680), at(655)
    moved, _ = slider_for(start.rows, start.results).at(655, "car")
    for segment in (None, "car"):
        ours, theirs = (
            x.audit("existing", "race", segment).disparity("Black", "eod").estimate for x in (moved, end.results)
        )
        assert (ours.value, ours.low, ours.p_value) == pytest.approx((theirs.value, theirs.low, theirs.p_value))


def test_a_later_period_is_estimated_afresh(tmp_path):
    loan_file(lend(residents(8000), by_race=0)).to_csv(tmp_path / "q1.csv", index=False)
    study = study_at(tmp_path / "q1.csv", outcome=REPAID)
    save_project(Project(study, results := run_study(study)), tmp_path / "a.fairdesk")
    project = load_project(tmp_path / "a.fairdesk")
    assert project.results == results
    later = lend(residents(20_000, 1, minorities=0.5), by_race=0.25)
    loan_file(later).assign(tract=later.tract.map("1400000US{}".format)).to_csv(tmp_path / "q2.csv", index=False)
    period = measure_period(project, tmp_path / "q2.csv")
    found = period.audit("race").disparity("Black", "approval_gap").estimate
    assert found.low < true_gap(later) < found.high
    assert period.breached
    loan_file(later).drop(columns=["surname", "tract"]).to_csv(tmp_path / "q3.csv", index=False)
    assert measure_period(project, tmp_path / "q3.csv").incomplete


def test_a_large_file_gives_nearly_the_figures_of_a_whole_read(tmp_path, monkeypatch):
    frame = loan_file(whole := lend(residents(40_000, 4), by_place=0.2, overcharge=0.1))
    frame["approved"] = frame.approved.where(frame.id % 10 > 0, 2)
    frame["said"] = whole.truth.where(frame.id % 7 == 0)
    frame["tract"] = frame.tract.where(frame.id % 100 > 0, 72029100601)
    frame.to_parquet(tmp_path / "loans.parquet")
    study = study_at(
        "",
        data={"file": str(tmp_path / "loans.parquet"), "id": "id", "segment": "product"},
        attribute=[RACE | {"column": "said"}, SEX, {"cross": ["race", "sex"]}],
        existing=EXAMINED | {"withdrawn": [2], "controls": ["score"]},
        outcome=REPAID,
    )
    expected = result_tables(run_study(study))
    monkeypatch.setattr(audit, "MOST_ROWS_WHOLE", 100)
    monkeypatch.setattr("fairdesk.engine.large_files.parquet.CHUNK_ROWS", 15_000)
    found = result_tables(results := run_study(study))
    assert results.provenance.chunked
    assert warned(results)["places.territory"]["rows"] == 400
    assert found["estimate_basis"].query("attribute == 'race'").n.sum() == 40_000
    areas = [line(each["estimate_accuracy"], group="Black")["auc"] for each in (found, expected)]
    assert areas[0] == pytest.approx(areas[1], abs=0.005)
    keys, groups = ["segment", "group", "metric"], ["Black", "women", "Black × men"]
    ours, theirs = (x["disparities"][x["disparities"].group.isin(groups)].set_index(keys) for x in (found, expected))
    theirs = theirs[theirs.value.notna()]
    assert {"adjusted_price_gap", "adjusted_withdrawal_gap", "eod"} <= set(theirs.reset_index().metric)
    ours, width = ours.reindex(theirs.index), theirs.high - theirs.low
    assert ((ours.value - theirs.value).abs() < 0.25 * width).all()
    assert ((ours.high - ours.low) / width).between(0.9, 1.15).all()


def test_rounding_a_large_file_keeps_the_part_of_a_gap_that_comes_from_the_place(tmp_path, monkeypatch):
    frame = residents(100_000, states=tuple(range(60))).assign(approved=1)
    frame[["id", "surname", "tract", "approved"]].assign(rate=5 + frame.mix).to_parquet(tmp_path / "loans.parquet")
    monkeypatch.setattr(audit, "MOST_ROWS_WHOLE", 100)
    tables = result_tables(run_study(study_at(tmp_path / "loans.parquet", existing=DECIDED | {"price": "rate"})))
    found = line(tables["disparities"], group="Black", metric="price_gap")["value"]
    assert found == pytest.approx(-true_gap(frame, "mix"), rel=0.015)


def text_of(path):
    content = path.read_bytes()
    if path.suffix == ".pdf":
        return " ".join(page.extract_text() for page in PdfReader(path).pages)
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            content = b" ".join(
                archive.read(name) for name in archive.namelist() if not name.endswith((".png", ".jpeg"))
            )
    return content.decode("latin-1")


def test_no_name_address_or_probability_is_kept_and_every_export_says_estimated(tmp_path):
    """The names come in a second file, beside columns that the estimate does not use."""
    frame = lend(residents(6000, 9))
    # One applicant has a product to themselves, whose sizes by group would be their probabilities.
    frame.loc[0, ["surname", "tract", "product"]] = "Washington", 13121004200, "boat"
    chances = estimate(frame, surname="surname", tract="tract")
    people = frame[["id", "surname", "first_name"]].assign(
        tract=frame.tract.astype(str).where(frame.id != 5, "Peachtree"),
        street_address=[f"{each % 9} Peachtree St" for each in frame.id],
        zip=np.where(frame.id % 2, "30303", "30318"),
        guarantor=frame.surname[::-1].to_numpy(),
        area=frame.tract.astype(str).radd("'"),
        pr_black=chances.pr_black.round(7),
    )
    people.to_csv(tmp_path / "people.csv", index=False)
    loans = loan_file(frame).drop(columns=["surname", "first_name", "tract"])
    loans.to_csv(tmp_path / "loans.csv", index=False)
    settings = {"existing": EXAMINED | {"controls": ["score", "zip"]}, "outcome": REPAID, "money": {"loss": 4}}
    settings |= {
        "model": {"train": True, "allow": ["zip", "surname"]},
        "demographics": {"file": str(tmp_path / "people.csv")},
    }
    settings |= {"data": {"file": str(tmp_path / "loans.csv"), "id": "id", "segment": "product"}}
    settings |= {"repair": REPAIR | {"methods": ["cutoff", "blind_tilt"], "limits": [0.1]}}
    save_study(study_at("", **settings), tmp_path / "study.toml")
    out = tmp_path / "out"
    assert main(["run", str(tmp_path / "study.toml"), "--out", str(out), "--export", "csv,xlsx,docx,pdf,review"]) == 0
    loans.assign(id=loans.id[::-1].to_numpy()).to_csv(tmp_path / "q2.csv", index=False)
    period = [str(out / "project.fairdesk"), str(tmp_path / "q2.csv"), "--demographics", str(tmp_path / "people.csv")]
    assert main(["monitor", *period]) in (0, 3)

    names = [*frame.surname.value_counts().index[:8].difference(["White", "Black"]), "Michael", "James", "Washington"]
    codes = [*frame.tract.astype(str)[:300], "30303", "30318"]
    digits = [f"{each:.7f}"[:8] for each in chances.pr_black[chances.pr_black.between(0.3, 0.99)][:20]]
    secret = re.compile(rf"peachtree|\b({'|'.join(names)})\b|(?<![\d.])({'|'.join(codes)})(?![\d.])", re.IGNORECASE)
    files = [path for path in out.rglob("*.*") if not path.name.startswith(".")]
    assert {".fairdesk", ".fairpolicy", ".pdf", ".docx", ".xlsx", ".csv"} == {path.suffix for path in files}
    assert secret.search(text_of(tmp_path / "people.csv"))
    for path in files:
        assert not secret.search(text_of(path)), path.name
    boat = lines(pd.read_csv(out / "groups.csv"), segment="boat", policy="existing", rows="all", group="Black")
    assert boat.n.item() == pytest.approx(chances.pr_black.mean(), abs=0.01)
    assert chances.pr_black[0] > 0.9
    for name in ("report.pdf", "report.docx"):
        assert not [each for each in digits if each in text_of(out / name)]

    assert all(
        "Estimatedgroups" in "".join(page.extract_text().split()) for page in PdfReader(out / "report.pdf").pages
    )
    assert "are estimated, not declared" in text_of(out / "report.docx")
    assert "over 80% likely" in text_of(out / "file_review.xlsx")
    policy = load_policy(out / "policies" / "blind_tilt-0.1.fairpolicy")
    assert "saved.estimated" in [each.key for each in policy.notes]
    assert set(policy.columns) <= set(loans.columns)
    pairs, by_id = pd.read_csv(out / "matched_pairs.csv").query("group == 'Black'"), chances.set_axis(frame.id)
    assert len(pairs) > 20
    assert min(by_id.pr_black[pairs.id].min(), by_id.pr_white[pairs.comparator_id].min()) > 0.8
