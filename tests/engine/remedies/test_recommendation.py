"""The recommendation on whole files: unknown outcomes, small files, and the share of the revenue that is kept."""

import numpy as np
import pytest

from fairdesk.engine.base import ENGLISH
from fairdesk.engine.portfolio.portfolio import Portfolio
from fairdesk.engine.remedies.problem import search_note
from fairdesk.engine.report.advice import revenue_kept
from fairdesk.engine.report.sheets import result_tables
from fairdesk.engine.stats.swap_sets import revenue_ratio
from tests.engine.remedies.lending import problem_of, set_up, simulate
from tests.engine.remedies.test_scorecards import lender, study
from tests.engine.studies import summary_of


def test_a_file_too_small_to_rank_remedies_gets_none_and_no_share_of_the_revenue_in_a_headline():
    results = study(
        lender(700), {"gain": 1, "loss": 9}, limits=[0.2], methods=["cutoff", "scorecard"], allow_training=True
    )
    (verdict,) = results.verdicts
    assert verdict.recommended is None
    assert not results.proposal
    (headline,) = (each for each in summary_of(results) if each.startswith("For a limit"))
    assert "too small to rank remedies" in headline
    results = study(lender(1600), {"gain": 1, "loss": 9}, limits=[0.9], methods=["scorecard"])
    kept = revenue_kept(results, results.candidates[results.chosen[0]])
    assert "too few to say what share of the revenue" in ENGLISH.render(kept)


@pytest.mark.slow
def test_a_ruinous_cut_off_is_no_remedy_and_the_one_for_legal_review_is_shown():
    frame = lender(20_000)
    results = study(frame, limits=[0.03], methods=["cutoff", "scorecard"])
    choices = result_tables(results)["choices"].set_index("method")
    assert choices.revenue_kept["cutoff"] < 0.5
    assert not choices.recommended.any()
    (headline,) = (each for each in summary_of(results) if each.startswith("For a limit"))
    assert "Subject to legal review: Scorecard of" in headline
    assert f"keeps {choices.revenue_kept['scorecard']:.1%} of the revenue" in headline


def test_the_interval_of_the_revenue_kept_covers_the_truth():
    draw, covered = np.random.default_rng(0), []
    for _ in range(400):
        chance = draw.random(4000)
        profit = np.where(draw.random(4000) < chance, 1.0, -3.0)
        rows = Portfolio(None, np.ones(4000), None, profit, np.ones(4000, bool), {})
        kept = revenue_ratio(rows, (chance > 0.6) * 1.0, (chance > 0.75) * 1.0)
        # ∫ (4p − 3) dp is 0.08 from 0.6, and 0.125 from 0.75.
        covered.append(kept.low < 0.08 / 0.125 < kept.high)
    assert 0.92 < np.mean(covered) < 0.98


def test_the_gain_from_twice_the_search_is_that_of_an_exponential_tail():
    problem, draw = problem_of(set_up(simulate(1000))), np.random.default_rng(0)
    base, trials = problem.assess(problem.base).revenue_per_applicant, draw.exponential(0.01, (500, 80))
    said = [search_note(problem, "blind_search", 0.1, 40, own[:40]).note.values["gain"] * base for own in trials]
    assert np.mean(said) == pytest.approx(np.mean(trials.max(axis=1) - trials[:, :40].max(axis=1)), rel=0.2)
