"""The bias and the coverage of each estimator, in worlds whose truth is known, as in docs/estimation.md.

    python -m tests.benchmarks.estimation [--scale 0.1] [--seed 1]

The exit status is 1 if a target is missed.
"""

import argparse
import os
import sys
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from multiprocessing import get_context

import numpy as np

from fairdesk import estimate
from fairdesk.engine.analyses.estimates.estimators import EstimateAnalysis
from fairdesk.engine.audit.context import prepare
from fairdesk.engine.audit.rows import StudyRows
from fairdesk.engine.base import Progress
from fairdesk.engine.policies.baselines import existing_policy
from fairdesk.engine.policies.models.store import ModelStore, ThreadRunner
from fairdesk.engine.portfolio.grouping import ESTIMATORS
from fairdesk.engine.reading.loading import table_from_frame
from fairdesk.engine.study import parse_study
from tests.engine.residents import CALIFORNIA, RACE, census, lend, loan_file, residents, true_gap
from tests.engine.studies import DECIDED, REPAID

ROWS, ROWS_FOR_TRUTH, FILES = 30_000, 1_000_000, 40
LEAST_COVERAGE, MOST_SIGNIFICANT, WIDEST = 0.9, 0.07, (0.9, 0.35)
PLACE = {"by_race": 0.0, "by_place": 0.25}
HALF, REGIONAL = {"black": 0.5}, {"regional": 10}
GIVEN = {"name": "race", "probabilities": {"White": "pr_white", "Black": "pr_black"}, "reference": "White"}


@dataclass(frozen=True)
class World:
    """`fault` names the assumption that it breaks. The gaps are those of Black applicants from White ones.

    Black borrowers pay one point more, with no noise, unless the lender is innocent.
    """

    title: str
    people: dict = field(default_factory=dict)
    lender: dict = field(default_factory=dict)
    attribute: dict = field(default_factory=lambda: RACE)
    controls: tuple = ()
    fault: str = ""

    def file(self, rows, seed):
        frame = residents(rows, seed, **self.people)
        black = frame.truth == "Black"
        if self.fault == "names":
            # The penalty falls on the names that are mostly Black people's, whoever bears them.
            share = census("surnames").set_index("name").black[frame.surname.str.upper()].to_numpy() / 10_000
            frame = frame.assign(mix=share > 0.4)
        elif self.fault == "places":
            frame = frame.assign(mix=black & (frame.mix < 0.2))
        return lend(frame, seed, **self.lender).assign(rate=7.0 + black)

    def truths(self):
        """The true gaps, and each race's share."""
        frame = self.file(ROWS_FOR_TRUTH, 2**30)
        gaps = {"approval_gap": true_gap(frame, "chance"), "eod": true_gap(frame[frame.repaid == 1], "chance")}
        adjusted = {"adjusted_approval_gap": self.lender.get("by_race", 0.1), "adjusted_price_gap": 1.0}
        gaps |= {"price_gap": 1.0} | (adjusted if self.controls else {})
        return gaps, frame.truth.value_counts(normalize=True).to_dict()


WORLDS = (
    World("Decides by race"),
    World("With half its neighbours' Black applicants", HALF, controls=("score",)),
    World("With regional surnames", REGIONAL),
    World("With both", HALF | REGIONAL, controls=("score",)),
    World("With both, and first names", HALF | REGIONAL, attribute=RACE | {"first_name": "first_name"}),
    World("With both, deciding by neighbourhood", HALF | REGIONAL, PLACE),
    World("With both, in California", HALF | REGIONAL | {"states": CALIFORNIA}),
    World("With both, by neighbourhood, on a vendor's probabilities", HALF | REGIONAL, PLACE, GIVEN),
    World("Fails: penalises names that sound Black", lender={"by_race": 0.0, "by_place": 0.1}, fault="names"),
    World("Fails: by race, in White neighbourhoods only", lender=PLACE, fault="places"),
    World(
        "Fails: by neighbourhood, on a vendor's probabilities and no place",
        lender=PLACE,
        attribute=GIVEN,
        fault="given",
    ),
)


def rows_of(frame, attribute, controls=()):
    existing = DECIDED | {"price": "rate", "controls": controls, "price_controls": controls}
    settings = {"data": {"file": "loans.csv"}, "attribute": attribute, "existing": existing, "outcome": REPAID}
    context = prepare(study := parse_study(settings), table_from_frame(frame), ModelStore(), ThreadRunner(), Progress())
    return StudyRows(context, [existing_policy(study.existing, context.everyone.table)])


def gaps_of(rows):
    return {each.metric: each.estimate for each in rows.own_audits[0].disparities if each.group == "Black"}


def trial(world, shares, seed, rows=ROWS):
    """The gaps without and with `shares`, and each estimator's gap in approvals."""
    frame = loan_file(world.file(rows, seed))
    if world.attribute == GIVEN:
        frame = frame.join(estimate(frame, surname="surname", tract="tract"))
        frame = frame.drop(columns=["tract"] if world.fault else [])
    frame = frame.drop(columns=["first_name"] if "first_name" not in world.attribute else [])
    unknown = rows_of(frame, world.attribute, world.controls)
    known = (
        unknown if world.attribute == GIVEN else rows_of(frame, world.attribute | {"shares": shares}, world.controls)
    )
    usual = next(
        x.by_estimator for x in EstimateAnalysis().compute(unknown) if (x.group, x.metric) == ("Black", "approval_gap")
    )
    return gaps_of(unknown), gaps_of(known), [usual[name].value for name in ESTIMATORS[1:]]


def innocent(shares, seed):
    """Whether a lender that approves at random has a significant gap, without and with `shares`."""
    frame = residents(ROWS // 3, seed, **HALF, **REGIONAL)[["surname", "tract"]]
    frame = frame.assign(
        approved=(np.random.default_rng([seed, 3]).random(len(frame)) < 0.7).astype(int), repaid=frame.index % 2, rate=7
    )
    return [gaps_of(rows_of(frame, RACE | more))["approval_gap"].p_value < 0.05 for more in ({}, {"shares": shares})]


def figures(world, truths, found):
    """The estimate over the truth, the lowest coverage of any gap, and the wider noiseless gap's width."""
    judged = ["approval_gap"] if world.fault else truths
    covered = min(np.mean([x[name].low <= truths[name] <= x[name].high for x in found]) for name in judged)
    width = max(np.mean([x[name].high - x[name].low for x in found]) for name in truths if "price" in name)
    return np.mean([each["approval_gap"].value for each in found]) / truths["approval_gap"], covered, width


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--scale", type=float, default=1.0, help="a share of the files, for a quick trial")
    parser.add_argument("--seed", type=int, default=0)
    options, missed = parser.parse_args(), False
    files = max(2, round(FILES * options.scale))
    print(
        f"| World | {' | '.join(ESTIMATORS[1:])} |"
        + " corrected | Covers | Width | Of a million |" * 2
        + "\n"
        + "| --- " * 12
        + "|"
    )
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    with ProcessPoolExecutor(mp_context=get_context("spawn")) as pool:
        for number, world in enumerate(WORLDS):
            (truths, shares), first = world.truths(), 10**6 * options.seed + 1000 * number
            seeds = range(first, first + (files // 2 if world.fault else files))
            million = pool.submit(trial, world, shares, first + 999, ROWS_FOR_TRUTH)
            *sides, usual = zip(*pool.map(partial(trial, world, shares), seeds), strict=True)
            cells = [f"{each / truths['approval_gap']:.2f}" for each in np.mean(usual, axis=0)]
            # A vendor's probabilities take no `shares`.
            targets = WIDEST[:1] * 2 if world.attribute == GIVEN else WIDEST
            for found, large, widest in zip(sides, million.result()[:2], targets, strict=True):
                ratio, covered, width = figures(world, truths, found)
                of_a_million = figures(world, truths, [large])[2]
                cells += [f"{ratio:.2f}", f"{covered:.0%}", f"{width:.2f}", f"{of_a_million:.2f}"]
                missed |= not world.fault and (covered < LEAST_COVERAGE or width > widest)
            print(f"| {world.title} | {' | '.join(cells)} |", flush=True)
        significant = np.mean(list(pool.map(partial(innocent, WORLDS[3].truths()[1]), range(5 * files))), axis=0)
    print(f"\nOf {5 * files} with no gap, significant: {significant[0]:.1%}, and {significant[1]:.1%} with shares.")
    return int(missed or significant.max() > MOST_SIGNIFICANT)


if __name__ == "__main__":
    sys.exit(main())
