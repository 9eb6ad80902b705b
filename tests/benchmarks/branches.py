"""How often the focal points and outliers accuse an innocent lender, and find a guilty branch: see docs/examination.md.

    python -m tests.benchmarks.branches [--scale 0.1] [--seed 1]

The exit status is 1 if a target is missed.
"""

import argparse
import sys

import numpy as np

from fairdesk.engine.analyses.focal_points.analysis import FocalPointAnalysis
from fairdesk.engine.analyses.outliers.analysis import OutlierAnalysis
from fairdesk.engine.audit.context import prepare
from fairdesk.engine.audit.rows import StudyRows
from fairdesk.engine.base import Progress
from fairdesk.engine.policies.baselines import existing_policy
from fairdesk.engine.policies.models.store import ModelStore, ThreadRunner
from fairdesk.engine.reading.loading import table_from_frame
from fairdesk.engine.study import parse_study
from tests.benchmarks.lenders import BRANCHES, branches

ROWS, INNOCENT, GUILTY, OVERCHARGE = 8_000, 300, 100, 0.3
MOST_ACCUSED, FEWEST_FOUND = 0.08, 0.9


def rows_of(frame):
    study = parse_study(BRANCHES)
    context = prepare(study, table_from_frame(frame, {}, (), id="id"), ModelStore(), ThreadRunner(), Progress())
    return StudyRows(context, [existing_policy(study.existing, context.everyone.table)])


def material_units(rows):
    found = OutlierAnalysis().compute(rows)
    return {(unit.name, each.group, each.target) for each in found for unit in each.units if unit.finding == "material"}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--scale", type=float, default=1.0, help="a share of the lenders, for a quick trial")
    parser.add_argument("--seed", type=int, default=0)
    options, accused, found = parser.parse_args(), [], []
    for lender in range(round(INNOCENT * options.scale)):
        rows = rows_of(branches(np.random.default_rng([options.seed, 0, lender]), ROWS))
        points = FocalPointAnalysis().compute(rows)
        accused.append((any(each.finding == "material" for each in points), bool(material_units(rows))))
    either, (by_points, by_units) = np.any(accused, axis=1).mean(), np.mean(accused, axis=0)
    print(
        f"Of {len(accused)} innocent lenders: {by_points:.1%} have a material focal point, {by_units:.1%} an outlier,"
    )
    print(f"and {either:.1%} either", flush=True)
    for lender in range(round(GUILTY * options.scale)):
        rows = rows_of(branches(np.random.default_rng([options.seed, 1, lender]), ROWS, OVERCHARGE))
        found.append(("planted", "Black", "price") in material_units(rows))
    print(f"Of {len(found)} branches that overcharge: {np.mean(found):.1%} are found")
    return int(either > MOST_ACCUSED or np.mean(found) < FEWEST_FOUND)


if __name__ == "__main__":
    sys.exit(main())
