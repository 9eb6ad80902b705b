"""How often the standard HMDA study, and the monitoring of a period, are wrong. See docs/hmda.md and docs/projects.md.

python -m tests.benchmarks.verdicts [blind] [overcharged] [quarters] [--scale 0.5]
"""

import argparse
import tempfile
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from multiprocessing import get_context
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd
from scipy.special import expit

from fairdesk import run_study
from fairdesk.engine.analyses.registry import ANALYSES, findings_of
from fairdesk.engine.audit.hmda_study import standard_study
from fairdesk.engine.monitoring.measure import measure_period
from fairdesk.engine.project.project import Project
from tests.engine.registers import UNDERWRITTEN, blind_lender
from tests.engine.studies import DECIDED, run_on


def material(rows, seed, field, overcharge):
    """The material findings of the standard study. The analyses that give none are left out, to save time."""
    with tempfile.TemporaryDirectory() as folder:
        (file := Path(folder) / "lar.txt").write_text(blind_lender(rows, seed, field, overcharge))
        with patch.dict(ANALYSES, {name: ANALYSES[name] for name in ("focal_points", "outliers")}, clear=True):
            found = findings_of(run_study(standard_study(file)))
    # Where the groups were made to differ in the type of loan, that is steering, and true.
    found = [x for x in found if x.is_material and (field, x.kind) != ("loan_type", "FHA loan")]
    return [(x.kind, x.group, x.segment, round(x.estimate.value, 3)) for x in found]


def quarter(seed, harshness=0.0, rows=3000):
    """A lender that reads the score and the debt ratio, on which the groups differ."""
    draw = np.random.default_rng(seed)
    race = draw.choice(["White", "Black", "Hispanic", "Asian"], rows, p=[0.6, 0.17, 0.15, 0.08])
    minority = np.isin(race, ["Black", "Hispanic"])
    score, debt = np.round(draw.normal(720 - 40 * minority, 50)), np.round(draw.normal(34 + 3 * minority, 8))
    approved = draw.random(rows) < expit((score - 660) / 20 - (debt - 35) / 10 - harshness * (race == "Black"))
    rate = np.where(approved, np.round(7 - (score - 700) / 150 + draw.normal(0, 0.2, rows), 3), np.nan)
    groups = {"race": race, "sex": draw.choice(["F", "M"], rows), "age": draw.choice(["young", "middle", "old"], rows)}
    return pd.DataFrame(groups | {"score": score, "debt": debt, "approved": approved.astype(int), "rate": rate})


@cache
def project():
    attributes = [{"column": "race", "reference": "White"}, {"column": "sex"}, {"column": "age"}]
    results = run_on(
        quarter(0), attribute=attributes, existing=DECIDED | {"price": "rate", "controls": ["score", "debt"]}
    )
    return Project(results.study, results)


def is_breached(seed, harshness):
    with tempfile.TemporaryDirectory() as folder:
        quarter(seed, harshness).to_csv(file := Path(folder) / "quarter.csv", index=False)
        return measure_period(project(), file).breached


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("rows", nargs="*", default=["blind", "overcharged", "quarters"])
    parser.add_argument("--scale", type=float, default=1.0, help="a share of the files, for a quick trial")
    options = parser.parse_args()
    with ProcessPoolExecutor(mp_context=get_context("spawn")) as pool:
        if "blind" in options.rows:
            fields = [*UNDERWRITTEN] * max(1, round(3 * options.scale))
            sizes = [(1500, 4000, 9000)[place * 3 // len(fields)] for place in range(len(fields))]
            found = list(pool.map(material, sizes, range(len(fields)), fields, [0.0] * len(fields)))
            print(*(f"{x} of {n}: {own}" for x, n, own in zip(fields, sizes, found, strict=True) if own), sep="\n")
            print(f"Blind lenders with a material finding: {sum(map(bool, found))} of {len(found)}", flush=True)
        if "overcharged" in options.rows:
            seeds = range(1000, 1000 + (files := round(20 * options.scale)))
            found = pool.map(material, [11_000] * files, seeds, ["loan_type"] * files, [0.08] * files)
            wanted = {("price", group, None) for group in ("Black or African American", "Hispanic or Latino")}
            print(
                f"Both overcharges found: {sum(wanted <= {x[:3] for x in own} for own in found)} of {files}", flush=True
            )
        for harshness, files in ((0.0, 100), (1.0, 20)) if "quarters" in options.rows else ():
            seeds = range(1, 1 + round(files * options.scale))
            breached = sum(pool.map(is_breached, seeds, [harshness] * len(seeds)))
            print(
                f"Quarters breached, of {'a harsh' if harshness else 'an innocent'} lender: {breached} of {len(seeds)}"
            )


if __name__ == "__main__":
    main()
