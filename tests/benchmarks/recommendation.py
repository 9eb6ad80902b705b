"""How good the recommendation is on new applicants, in three made-up worlds, as tabled in docs/recommendation.md.

python -m tests.benchmarks.recommendation [FILES] [--training]
"""

import argparse
import multiprocessing
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial

import numpy as np
import pandas as pd
from scipy.special import expit

from fairdesk.engine.audit.results_builder import ResultsBuilder
from fairdesk.engine.audit.rows import StudyRows
from fairdesk.engine.policies.baselines import trained_policies
from fairdesk.engine.policies.models.applicants import Applicants
from fairdesk.engine.remedies.registry import chosen_methods
from tests.engine.remedies.lending import set_up, table_of

LIMIT, LOSS, FRESH = 0.1, 3, 100_000
# How far the groups are apart in `income`, which says much of the risk, and in `tenure`, which says little.
WORLDS = {"No gap": (0.0, 0.0), "A gap with a cheap remedy": (0.0, 3.0), "A gap with none": (1.2, 0.0)}
PERMITTED = ["cutoff", "scorecard_search", "blind_search"]


def applicants(world, rows, seed):
    draw, (in_income, in_tenure) = np.random.default_rng(seed), WORLDS[world]
    side = draw.integers(2, size=rows) - 0.5
    income, tenure, debt, noise = draw.normal(size=(4, rows)) + np.outer([in_income, in_tenure, 0, 0], side)
    chance = expit(1.8 + 1.3 * income + 0.25 * tenure - 0.5 * debt)
    facts = {"cohort": np.where(side > 0, "a", "b"), "repaid": (draw.random(rows) < chance) * 1.0, "chance": chance}
    return pd.DataFrame({"income": income, "tenure": tenure, "debt": debt, "noise": noise} | facts)


@cache
def fresh(world):
    frame = applicants(world, FRESH, 10**6)
    return frame, table_of(frame)


def truth(world, rule):
    """The expected revenue per applicant, and the gap in approvals."""
    frame, table = fresh(world)
    approved = rule.approval(Applicants(table))
    gap = abs(approved[frame.cohort == "a"].mean() - approved[frame.cohort == "b"].mean())
    return float(np.mean(approved * (frame.chance - LOSS * (1 - frame.chance)))), gap


def one_file(world, rows, training, seed):
    methods = PERMITTED + ["scorecard", "blind_tilt"] * training
    repair = {"criterion": "demographic_parity", "limits": [LIMIT], "methods": methods, "allow_training": training}
    context = set_up(applicants(world, rows, seed), repair=repair | {"confidence": 0.9})
    builder = ResultsBuilder(study := StudyRows(context, trained_policies(context.trainer, context.roles)))
    for method in chosen_methods(methods):
        for policy in method.find(method.problem(study.problem)):
            builder.add(policy)
    results = builder.with_choices()
    context.runner.cancel()
    (verdict,) = results.verdicts
    if not verdict.recommended:
        return False, False, False, False
    names = ("blind", verdict.recommended, verdict.choices["cutoff"])
    base, ours, cutoff = (truth(world, results.candidates[x].policy.rule) if x else (0, 0) for x in names)
    return True, cutoff[0] - ours[0] > 0.05 * base[0], ours[1] > LIMIT, ours[1] <= LIMIT and ours[0] >= 0.85 * base[0]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="?", type=int, default=200)
    parser.add_argument("--training", action="store_true", help="allow scorecard and blind_tilt too")
    options, missed = parser.parse_args(), False
    print("| World | Rows | Recommends | Trails the cut-off | Breaks the limit | Within it, keeping 85% |")
    with ProcessPoolExecutor(mp_context=multiprocessing.get_context("spawn")) as pool:
        for rows in (1000, 3000, 10_000):
            for world in WORLDS:
                work = partial(one_file, world, rows, options.training)
                shares = np.mean(list(pool.map(work, range(options.files))), axis=0)
                print(f"| {world} | {rows:,} | {' | '.join(f'{each:.1%}' for each in shares)} |", flush=True)
                missed |= (
                    shares[2] > 0.2 or ("cheap" in world and rows == 10_000 and shares[3] <= 0.5) or shares[1] > 0.1
                )
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
