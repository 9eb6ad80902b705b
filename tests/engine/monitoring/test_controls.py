"""With controls, a period is judged after them."""

from dataclasses import replace

import numpy as np
import pytest

from fairdesk.engine.base import ENGLISH
from fairdesk.engine.monitoring.measure import measure_period
from fairdesk.engine.monitoring.period_summary import period_headlines, period_summaries
from fairdesk.engine.project.file import load_project, save_project
from fairdesk.engine.project.project import Project
from fairdesk.engine.report.sections.periods import monitored_metrics
from tests.benchmarks.verdicts import project, quarter
from tests.engine.report.test_ranking import decided, page_of
from tests.engine.studies import DECIDED, REPAID, run_on

pytestmark = pytest.mark.slow


def measured(folder, frame, earlier=None):
    frame.to_csv(folder / "q.csv", index=False)
    return measure_period(earlier or project(), folder / "q.csv")


def test_a_raw_gap_that_the_controls_explain_is_no_breach(tmp_path):
    period = measured(tmp_path, quarter(1))
    assert period.audit("race").disparity("Black", "approval_gap").finding == "material"
    assert period.limit.status == "holds"
    assert monitored_metrics([period]) == ("adjusted_approval_gap", "adjusted_price_gap")


def test_a_gap_after_controls_is_a_breach_and_is_kept_as_it_was_measured(tmp_path):
    period = measured(tmp_path, quarter(1, harshness=1.5))
    assert period.breached
    assert "Black applicants are approved less often than White applicants, beyond" in ENGLISH.render(
        period.limit.reasons[0]
    )
    save_project(project().with_period(period), tmp_path / "p.fairdesk")
    assert load_project(tmp_path / "p.fairdesk").periods[0].limit == period.limit


def test_a_period_without_a_control_neither_holds_nor_breaches(tmp_path):
    assert measured(tmp_path, quarter(1).drop(columns="score")).limit.status == "incomplete"
    assert measured(tmp_path, quarter(1).drop(columns="rate")).limit.status == "incomplete"


def said(messages):
    return " ".join(map(ENGLISH.render, messages))


def asked(project):
    return page_of(project).partition("The decision that is asked for")[2]


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"rate": lambda x: x.rate / 100}, "do not seem to be in the same unit"),
        ({"rate": np.nan}, '"rate" is blank in every row'),
        ({"score": np.nan}, '"score" is blank in every row'),
        ({"score": lambda x: x.score.where(x.index % 5 < 2)}, '"score" is blank for'),
        ({"score": lambda x: x.score.mask((x.approved == 0) & (x.index % 4 == 0))}, "of the denied, against 0.0%"),
        ({"score": lambda x: x.score * x.approved}, '"score" gives away the decision'),
        ({"rate": lambda x: x.rate.where(x.index % 3 > 0)}, "of the approved, against 0.0%"),
        ({"rate": 7.0}, 'Price: the study judged the gaps by "race", "sex", and'),
        ({"rate": lambda x: x.rate.where(x.race == "White")}, '"rate" is blank for'),
    ],
)
def test_a_stage_that_is_not_measured_makes_the_period_incomplete_and_the_brief_says_why(tmp_path, change, reason):
    period = measured(tmp_path, quarter(1).assign(**change))
    assert period.incomplete
    page = asked(project().with_period(period))
    assert reason in page
    assert "Take note" not in page


def test_a_blank_test_or_a_missing_dealer_makes_the_period_incomplete(tmp_path):
    def waited(seed):
        draw = np.random.default_rng(seed)
        return quarter(seed, rows=600).assign(days=draw.integers(5, 40, 600), dealer=draw.choice(["a", "b"], 600))

    existing, test = DECIDED | {"decided_by": ["dealer"]}, {"name": "Wait", "column": "days", "better": "lower"}
    results = run_on(waited(0), attribute=[{"column": "sex"}], existing=existing, test=[test])
    frames = waited(1), waited(1).assign(days=np.nan), waited(1).drop(columns="dealer")
    found = [measured(tmp_path, each, Project(results.study, results)).limit.status for each in frames]
    assert found == ["holds", "incomplete", "incomplete"]


def overcharged(seed, rows, excess, noise=0.0):
    frame = quarter(seed, rows=rows)
    return frame.assign(rate=frame.rate + np.random.default_rng(0).normal(excess * (frame.race == "Black"), noise))


def test_an_unsure_period_names_its_worst_gap_and_why_and_is_no_bare_holds(tmp_path):
    assert "Take note" in asked(project().with_period(measured(tmp_path, overcharged(3, 600, 0.06))))
    period = measured(tmp_path, overcharged(3, 600, 0.31, noise=1.0))
    gap = period.audit("race").disparity("Black", "adjusted_price_gap").estimate
    assert (period.limit.status, gap.low > 0.05) == ("holds", True)
    shown = period_summaries(project().with_period(period))[-1].period
    assert shown.audit("race").disparity("Black", "adjusted_price_gap").finding == "inconclusive"
    page = asked(unsure := project().with_period(period))
    assert f"interval {round(100 * gap.low, 1):g} to {round(100 * gap.high, 1):g}" in page
    assert "among so many, one could stand out by chance" in page
    assert "Order a review of the files behind the inconclusive gap" in page
    later = unsure.with_period(replace(period, label="next"))
    assert "Earlier period q.csv: no breach shown, but inconclusive." in asked(later)


def test_a_gap_that_breached_in_the_previous_period_is_judged_alone(tmp_path):
    after = project().with_period(measured(tmp_path, overcharged(2, 1500, 0.3)))
    period = measured(tmp_path, overcharged(3, 600, 0.06), after)
    assert period.breached
    assert "previous period is judged alone" in said(period.limit.reasons)
    assert said(period_headlines(after.with_period(period), period)).count("Black borrowers") == 1
    save_project(after.with_period(period), tmp_path / "p.fairdesk")
    assert load_project(tmp_path / "p.fairdesk").periods[1].audits == period.audits
    assert not measured(tmp_path, overcharged(3, 600, 0.0), after).breached
    faulty = replace(measured(tmp_path, quarter(4).drop(columns="score"), after), label="faulty")
    assert measured(tmp_path, overcharged(3, 600, 0.06), after.with_period(faulty)).breached
    other_way = project().with_period(measured(tmp_path, overcharged(2, 1500, -0.3)))
    assert not measured(tmp_path, overcharged(3, 600, 0.06), other_way).breached


def test_a_period_that_holds_calls_no_explained_ratio_material_and_asks_for_no_millions(tmp_path):
    period = measured(tmp_path, quarter(1))
    assert period.audit("race").disparity("Black", "denial_ratio").finding == "material"

    def near_threshold(audit):
        gaps = (replace(x, needed=3_730_090) if x.needed else x for x in audit.disparities)
        return replace(audit, disparities=tuple(gaps))

    text = said(period_headlines(project(), replace(period, audits=tuple(map(near_threshold, period.audits)))))
    assert "a denial ratio of" in text
    assert "(material)" not in text
    assert "3,730,090" not in text


def test_an_unsure_period_with_no_controls_names_its_gap_too(tmp_path):
    results = run_on(decided(a=(800, 1000), b=(800, 1000)))
    period = measured(tmp_path, decided(a=(80, 100), b=(72, 100)), Project(results.study, results))
    assert (period.limit.status, period.limit.beyond_chance) == ("holds", False)
    assert "a gap of 8.0 points (95% interval" in said(period.limit.reasons)


@pytest.mark.parametrize("is_chosen", [False, True])
def test_a_limit_on_approvals_that_holds_excuses_no_overcharge(tmp_path, is_chosen):
    def repaid(frame):
        return frame.assign(repaid=(frame.index % 7 > 0).astype(int))

    existing = DECIDED | {"price": "rate", "controls": ["score", "debt"]}
    repair = {"attribute": "sex", "criterion": "demographic_parity", "limits": [0.05], "methods": ["flip"]}
    attributes = [{"column": "race", "reference": "White"}, {"column": "sex"}]
    results = run_on(repaid(quarter(0)), attribute=attributes, existing=existing, outcome=REPAID, repair=repair)
    chosen = next(name for name in results.candidates if name != "existing") if is_chosen else None
    monitored = Project(results.study, results, chosen=chosen, limit=0.05)
    fair, unfair = (measured(tmp_path, repaid(overcharged(1, 3000, excess)), monitored) for excess in (0, 0.3))
    assert fair.policy == (chosen or "existing")
    assert (fair.limit.limit, fair.limit.status, unfair.limit.status) == (0.05, "holds", "breached")
    assert "Black borrowers" in said(unfair.limit.reasons)
    patchy = repaid(quarter(1)).assign(rate=lambda x: x.rate.where(x.index % 3 > 0))
    assert measured(tmp_path, patchy, monitored).limit.status == "incomplete"


def test_the_denied_have_no_price_to_lack_in_a_file_with_no_decisions(tmp_path):
    existing = DECIDED | {"price": "rate", "controls": ["score", "debt"]}
    frames = [quarter(seed).assign(repaid=lambda x: (x.score + x.index % 150 > 700).astype(int)) for seed in (0, 1)]
    results = run_on(frames[0], attribute=[{"column": "sex"}], existing=existing, outcome=REPAID, model={"train": True})
    monitored = Project(results.study, results, chosen="blind")
    notes = measured(tmp_path, frames[1].drop(columns="approved"), monitored).notes
    assert "period.patchy" not in [each.key for each in notes]


def test_a_large_segment_that_is_missing_makes_the_period_incomplete_unless_others_took_its_place(tmp_path):
    def lent(seed, *products):
        return quarter(seed, rows=600).assign(product=np.resize(products, 600))

    results = run_on(lent(0, "new", "used"), {"segment": "product"}, attribute=[{"column": "sex"}], existing=DECIDED)
    frames = lent(1, "new", "used"), lent(1, "used"), lent(1, "used", "lease")
    found = [measured(tmp_path, each, Project(results.study, results)).limit.status for each in frames]
    assert found == ["holds", "incomplete", "holds"]
