"""What-ifs, against figures worked out with pandas."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from fairdesk.engine.audit.results_builder import ResultsBuilder
from fairdesk.engine.audit.what_if import Workbench, card_key, with_what_ifs
from fairdesk.engine.base import ENGLISH, FairDeskError, Progress
from fairdesk.engine.project.file import ProjectFile
from fairdesk.engine.project.project import Project
from fairdesk.engine.reading.loading import table_from_frame
from fairdesk.engine.report.proposal import limit_of
from fairdesk.engine.run import run
from fairdesk.engine.study import load_study, save_study
from fairdesk.engine.study.schema import WhatIf
from tests.engine import lender
from tests.engine.card_lender import applicants, points, run_of, study_in
from tests.engine.remedies.lending import decisions, set_up, simulate

pytestmark = pytest.mark.slow
MINE = {"name": "Half <the> debt", "cutoff": 612, "weights": {"years": 0, "debt": 0.5}}


@pytest.fixture(scope="module")
def done(tmp_path_factory):
    lost = {"2": {"cutoff": 1, "card": "0123456789ab"}, "3": {"name": "Old", "cutoff": 1, "weights": {"pets": 0}}}
    return run_of(study_in(tmp_path_factory.mktemp("card"), what_if={"1": MINE} | lost))


def by_hand(frame):
    """Years are held at their best 18 points, and debt loses half as much against its best 30."""
    own = points(frame)
    approved = 600 + 18 + 30 + (own.debt - 30) / 2 + own.home >= 630
    earned = (approved * frame.status.map({"repaid": 1, "defaulted": -4})).mean()
    gap = abs(approved[frame.age >= 35].mean() - approved[frame.age < 35].mean())
    return approved.mean(), gap, (frame.status[approved] == "defaulted").mean(), earned


def figures(found):
    return found.total.rate("approval_rate"), found.gap.value, found.bad_rate, found.revenue_per_applicant


def test_it_is_tried_on_the_rows_that_choose_and_kept_on_the_test_rows(done):
    frame, mine = applicants(), WhatIf(**MINE | {"cutoff": 630})
    results, tried = Workbench(done.rows, done.results).tried(mine)
    assert figures(tried) == pytest.approx(by_hand(frame[frame.part != "test"]))
    assert 'with 18 points for all in place of "years"' in ENGLISH.render(tried.policy.change)
    assert {each.rows for each in (*results.audits, *results.candidates.values())} == {"tune"}

    study = done.results.study.model_copy(update={"what_if": {"4": mine}})
    kept = with_what_ifs(replace(done.results, study=study), ResultsBuilder(done.rows))
    assert list(kept.what_ifs) == ["scenario-4"]
    assert figures(kept.candidates["scenario-4"]) == pytest.approx(by_hand(frame[frame.part == "test"]))
    assert kept.candidates["scenario-4"].tune.gap == pytest.approx(tried.gap.value)
    assert kept.remedies == done.results.remedies
    assert not [each for each in kept.warnings if each.kind == "what_if"]


@pytest.mark.parametrize("rate", [0.0, 0.3, 0.62, 1.0])
def test_an_approval_rate_gets_the_nearest_cutoff(done, rate):
    bench, frame = Workbench(done.rows, done.results), applicants().query("part != 'test'")
    totals = 600 + points(frame).sum(axis=1)
    nearest = min(((totals >= each).mean() for each in totals.unique()), key=lambda each: abs(each - rate))
    assert (totals >= bench.cutoff_for(bench.score("", {}), rate)).mean() == nearest


def test_a_run_makes_the_studys_what_ifs_or_says_why_not(done, tmp_path):
    results = done.results
    assert [ENGLISH.render(each) for each in results.warnings if each.kind == "what_if"] == [
        'The what-if "2" could not be made. This run did not find the scorecard that it started from.',
        'The what-if "Old" could not be made. The score has no points for "pets".',
    ]
    with pytest.raises(FairDeskError, match="at least one input"):
        Workbench(done.rows, results).score("", dict.fromkeys(["debt", "years", "home"], 0))
    (path := tmp_path / "p.fairdesk").write_bytes(ProjectFile.of(Project(results.study, results), path).content)
    opened = ProjectFile.read(path).project()
    assert opened.results.candidates["scenario-1"].policy == results.candidates["scenario-1"].policy
    save_study(opened.study, tmp_path / "study.toml")
    assert load_study(tmp_path / "study.toml").what_if["1"] == WhatIf(**MINE)


def test_with_unknown_outcomes_it_has_the_figures_of_the_same_policy_found_by_a_method(tmp_path):
    done = run_of(study_in(tmp_path, booked_only=True))
    found = next(each for each in done.results.candidates.values() if len(each.policy.dropped_from_own) == 1)
    mine = WhatIf(cutoff=found.policy.rule.cutoff, weights=dict.fromkeys(found.policy.dropped_from_own, 0))
    tried = Workbench(done.rows, done.results).tried(mine)[1]
    assert tried.policy.rule == found.policy.rule
    assert tried.revenue_per_applicant == pytest.approx(found.tune.revenue_per_applicant)
    assert tried.costing.stressed < tried.revenue_per_applicant


def test_a_column_of_scores_is_corrected_and_a_trained_card_keeps_its_use_of_the_attribute():
    study = lender.study_of("scored", repair=lender.REPAIR | {"methods": ["scorecard"], "limits": [0.03]})
    done = run(study, table_from_frame(lender.loans(), study.column, study.data.missing, id="id"), Progress())
    bench, rows = Workbench(done.rows, done.results), done.rows.problem.applicants
    whole, half, none = (bench.score("", each).values(rows) for each in ({}, {"debt": 0.5}, {"debt": 0}))
    assert (none - whole).max() > 50
    assert half - whole == pytest.approx((none - whole) / 2, abs=0.6)
    trained = next(x.policy for x in done.results.candidates.values() if x.policy.attribute_use == "training")
    assert bench.policy(WhatIf(cutoff=500, card=card_key(trained))).attribute_use == "training"


def test_a_new_card_is_not_credited_with_what_it_learnt_of_the_very_applicants_that_it_is_tried_on():
    """Twelve inputs that say nothing give a card much to learn by heart. Its truth is on 100,000 new applicants."""

    def file(rows, seed):
        noise = np.random.default_rng([seed, 1]).normal(size=(rows, 12))
        return simulate(rows, seed).join(pd.DataFrame(noise).add_prefix("noise "))

    new, counted, shown = file(100_000, 99), [], []
    for seed in range(6):
        frame = file(2500, seed)
        context = set_up(frame, repair={"methods": ["scorecard"], "limits": [1]})
        done = run(context.study, context.everyone.table, Progress())
        card = next(each for each in done.results.candidates.values() if each.policy.method == "scorecard")
        what_if = WhatIf(cutoff=card.policy.rule.cutoff, card=card_key(card.policy))
        tried = Workbench(done.rows, done.results).tried(what_if)[1]
        base = done.results.base
        truth = (decisions(card.policy.rule, new) - decisions(base.policy.rule, new)) @ (4 * new.chance - 3) / len(new)
        counted.append(card.tune.revenue_per_applicant - base.tune.revenue_per_applicant - truth)
        shown.append(tried.revenue_per_applicant - base.tune.revenue_per_applicant - truth)
        assert tried.revenue_per_applicant == pytest.approx(card.tune.revenue)
    assert np.mean(counted) > 0.02
    assert abs(np.mean(shown)) < np.mean(counted) / 2


def test_one_that_is_within_the_threshold_without_its_margin_is_held_to_no_looser_limit(done):
    threshold, kept = done.results.remedies.threshold, done.results.candidates["scenario-1"]
    narrowly = replace(kept, tune=replace(kept.tune, gap=threshold - 0.001, bound=1.0, too_tight=-1.0))
    beyond = replace(narrowly, tune=replace(narrowly.tune, gap=threshold + 0.001))
    assert [limit_of(done.results, each) for each in (narrowly, beyond)] == [threshold, None]
