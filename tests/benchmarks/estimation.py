"""The bias and the coverage of each estimator, in worlds whose truth is known, as in docs/estimation.md.

    python -m tests.benchmarks.estimation [--scale 0.1] [--seed 1]

The exit status is 1 if a target is missed.
"""

import argparse
import os
import sys
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from multiprocessing import get_context

import numpy as np

from fairdesk import estimate
from fairdesk.engine.analyses.estimates.estimators import ANALYSIS
from fairdesk.engine.audit.context import prepare
from fairdesk.engine.audit.rows import StudyRows
from fairdesk.engine.base import Progress
from fairdesk.engine.policies.baselines import existing_policy
from fairdesk.engine.policies.models.store import ModelStore, ThreadRunner
from fairdesk.engine.portfolio.grouping import ESTIMATORS
from fairdesk.engine.reading.loading import table_from_frame
from fairdesk.engine.study import parse_study
from fairdesk.engine.study.estimation import RACES
from tests.engine.residents import CALIFORNIA, RACE, SOUTH, census, lend, loan_file, residents, true_gap
from tests.engine.studies import DECIDED, REPAID

ROWS, ROWS_FOR_TRUTH = 30_000, 3_000_000
MOST_BIAS, LEAST_COVERAGE = 0.005, 0.92
OVERCHARGE = 0.07
PLACE = {"by_race": 0.0, "by_place": 0.25}
GIVEN = {"name": "race", "probabilities": {"White": "pr_white", "Black": "pr_black"}, "reference": "White"}


@dataclass(frozen=True)
class World:
    """`fault` names the assumption that it breaks. The gaps are those of Black applicants from White ones."""

    title: str
    lender: dict = field(default_factory=dict)
    minorities: float = 1.0
    states: tuple = SOUTH
    metrics: tuple = ("approval_gap",)
    files: int = 100
    attribute: dict = field(default_factory=lambda: RACE)
    unlisted: bool = False
    fault: str = ""

    def file(self, rows, seed):
        frame = residents(rows, seed, self.states, self.minorities)
        lender, black = dict(self.lender), frame.truth == "Black"
        if self.fault == "names":
            # The penalty falls on the names that are mostly Black people's, whoever bears them.
            share = census("surnames").set_index("name").black[frame.surname.str.upper()].to_numpy() / 10_000
            frame = frame.assign(mix=share > 0.4)
        elif self.fault == "places":
            frame = frame.assign(mix=black & (frame.mix < 0.2))
        frame = lend(frame, seed, overcharge=OVERCHARGE, **lender)
        if self.unlisted:
            frame.loc[np.random.default_rng([seed, 2]).random(rows) < np.where(black, 0.07, 0.13), "surname"] = "Qqq"
        return frame

    def truths(self):
        frame = self.file(ROWS_FOR_TRUTH, 2**30)
        return {
            "approval_gap": true_gap(frame, "chance"),
            "eod": true_gap(frame[frame.repaid == 1], "chance"),
            "price_gap": -true_gap(frame[frame.approved == 1], "rate"),
            "adjusted_approval_gap": self.lender.get("by_race", 0.1),
            "adjusted_price_gap": OVERCHARGE,
        }


RAW = ("approval_gap", "eod", "price_gap")
EVERY = (*RAW, "adjusted_approval_gap", "adjusted_price_gap")
WORLDS = (
    World("Decides by race", metrics=EVERY),
    World("The same, with half the minority applicants", minorities=0.5, metrics=EVERY),
    World("Decides by neighbourhood", PLACE, metrics=RAW),
    World("The same, with half the minority applicants", PLACE, 0.5, metrics=RAW),
    World("By both, estimated with first names", {"by_place": 0.2}, attribute=RACE | {"first_name": "first_name"}),
    World("By both, with a tenth of the surnames unlisted", {"by_place": 0.2}, unlisted=True),
    World("By both, in California", {"by_place": 0.2}, states=CALIFORNIA, files=300),
    World("Fails: penalises names that sound Black", {"by_race": 0.0, "by_place": 0.1}, files=40, fault="names"),
    World("Fails: by race, in White neighbourhoods only", PLACE, files=40, fault="places"),
    World("Fails: by neighbourhood, with probabilities from the file", PLACE, files=40, attribute=GIVEN, fault="given"),
)


def trial(world, seed):
    """The estimates of each group and metric, by estimator."""
    frame = loan_file(world.file(ROWS, seed))
    if world.attribute == GIVEN:
        frame = frame.join(estimate(frame, surname="surname", tract="tract"))
    existing = DECIDED | {"price": "rate", "controls": ["score", "income"] if world.metrics == EVERY else []}
    settings = {"data": {"file": "loans.csv"}, "attribute": world.attribute, "existing": existing, "outcome": REPAID}
    context = prepare(study := parse_study(settings), table_from_frame(frame), ModelStore(), ThreadRunner(), Progress())
    rows = StudyRows(context, [existing_policy(study.existing, context.everyone.table)])
    found = {(each.group, each.metric): each.by_estimator for each in ANALYSIS.compute(rows)}
    for metric, target in zip(world.metrics[len(RAW) :], ("denial", "price"), strict=False):
        found |= {(group, metric): {"corrected": rows.examination.gap(target, "race", group)} for group in RACES[1:]}
    return found


def print_innocent(trials):
    """In the worlds that decide by race, the groups but Black have no gap at all."""
    print("\n| Group with no gap | Figures | Measurable | Significant |\n" + "| --- " * 4 + "|")
    for group in RACES[2:]:
        found = [each[group, metric]["corrected"] for each in trials for metric in EVERY]
        sure = [each.p_value < 0.05 for each in found if each.p_value is not None]
        print(f"| {group} | {len(found)} | {len(sure)} | {f'{np.mean(sure):.1%}' if sure else ''} |")


def print_line(world, metric, truth, trials):
    """Gives the corrected estimator's bias, and whether each file's interval holds the truth. None holds nothing."""
    means = [np.mean([x[name].value for x in trials if x[name].value is not None]) for name in trials[0]]
    found = [each["corrected"] for each in trials]
    covered = [each.low is not None and each.low <= truth <= each.high for each in found]
    error = np.std([each.value for each in found if each.value is not None], ddof=1)
    figures = [f"{each:.3f}" for each in (truth, *means)] + [""] * (len(ESTIMATORS) - len(means))
    more = f"{means[0] - truth:+.4f} | {error:.3f} | {np.mean(covered):.0%}"
    print(f"| {world.title} | `{metric}` | {len(trials)} | {' | '.join(figures)} | {more} |", flush=True)
    return means[0] - truth, covered


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--scale", type=float, default=1.0, help="a share of the files, for a quick trial")
    parser.add_argument("--seed", type=int, default=0)
    options, biases, covered, innocent = parser.parse_args(), [], [], []
    print(f"| World | Gap | Files | Truth | {' | '.join(ESTIMATORS)} | Bias | Error | Covers |\n" + "| --- " * 11 + "|")
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    with ProcessPoolExecutor(mp_context=get_context("spawn")) as pool:
        for number, world in enumerate(WORLDS):
            seeds = 10**6 * options.seed + 1000 * number + np.arange(max(2, round(world.files * options.scale)))
            trials, truths = pool.map(trial, [world] * len(seeds), seeds.tolist()), world.truths()
            trials = list(trials)
            innocent += trials if world.metrics == EVERY else []
            for metric in world.metrics:
                bias, own = print_line(world, metric, truths[metric], [each["Black", metric] for each in trials])
                biases += [] if world.fault else [abs(bias)]
                covered += [] if world.fault else own
    print_innocent(innocent)
    print(f"\nLargest bias {max(biases):.4f}. {np.mean(covered):.1%} of {len(covered)} intervals hold the truth.")
    return int(max(biases) >= MOST_BIAS or np.mean(covered) < LEAST_COVERAGE)


if __name__ == "__main__":
    sys.exit(main())
