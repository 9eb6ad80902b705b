"""The revenue that a new card shows on the rows that it was learnt from, and will not earn on others (Efron 2004).

Each loan's outcome has moved the points of its own bins, by about its residual over each bin's information. Taking that
move back says how the card would have decided the loan had it been new.
"""

import math

import numpy as np
import pandas as pd
from scipy.special import expit

from fairdesk.engine.policies.rule import Rule
from fairdesk.engine.portfolio.loan_fields import GOOD, NO_OUTCOME
from fairdesk.engine.remedies.problem import Problem
from fairdesk.engine.remedies.scorecards.regression import PRIOR_PRECISION

MOST_ROWS = 20_000
SMOOTHING = 0.2
"""In log-odds. A smoothed decision lets every loan near the cut-off count."""
FOR_CHOOSING_BINS = 3.0
"""A bin that was chosen for its outcomes fits them so many times as well as a given one, as in Friedman (1991)."""


def optimism(problem: Problem, rule: Rule) -> float:
    """Per applicant. 0 for any rule but a cut-off on a card that was learnt here."""
    card, cutoff = rule.card, rule.common_cutoff
    if not card or card.corrects or cutoff is None or (problem.score and problem.score.card) or problem.chances is None:
        return 0.0
    rows, first = problem.tune, slice(MOST_ROWS)
    weight, outcome, chance = (rows.weight / rows.weight.mean())[first], rows.outcome[first], problem.chances[first]
    known, points = outcome != NO_OUTCOME, problem.applicants.contributions(card)[first]
    information, leverage = weight * known * chance * (1 - chance), np.zeros(len(weight))
    for places in (pd.factorize(each)[0] for each in points.T[:-1]):
        leverage += 1 / (np.bincount(places, information) + PRIOR_PRECISION)[places]
        leverage -= 1 / (information.sum() + PRIOR_PRECISION)
    moved = leverage * len(weight) / len(rows) * known * ((outcome == GOOD) - chance)
    above = (points.sum(axis=1) - cutoff + 0.5) * math.log(2) / problem.repair.scorecard.pdo
    turned = (expit(above / SMOOTHING) - expit((above - moved) / SMOOTHING)) * problem.reachable(rule.score)[first]
    return FOR_CHOOSING_BINS * max(0.0, float((weight * turned) @ rows.profit[first] / (weight @ rows.priced[first])))
