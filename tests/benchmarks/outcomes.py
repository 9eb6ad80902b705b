"""How often the tests of other outcomes and the restitution are right, and what they cost. See docs/outcomes.md.

python -m tests.benchmarks.outcomes [innocent] [planted] [owed] [time] [million] [--scale 0.5]
"""

import argparse
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from unittest.mock import patch

import numpy_financial as npf

from fairdesk.cli import main as command
from fairdesk.engine.analyses.registry import ANALYSES, findings_of
from fairdesk.engine.study import parse_study, save_study
from tests.engine import dealers
from tests.engine.lender import results_for
from tests.engine.outcomes import TESTS, applications, settings
from tests.engine.studies import run_on


def only(*names):
    """Leave the other analyses out, to save time."""
    return patch.dict(ANALYSES, {name: ANALYSES[name] for name in names}, clear=True)


def material(seed, rows, planted):
    with only("focal_points", "outliers"):
        found = findings_of(run_on(applications(rows, seed, planted), **settings()))
    return {(each.kind, each.group) for each in found if each.is_material}


def planted_harm(loans):
    paid, due = (-npf.pmt((loans.contract_rate - x) / 1200, loans.term, loans.amount) for x in (0, loans.excess))
    return ((paid - due) * loans.term).sum()


def owed(seed):
    """The planted harm, and the total that was found."""
    loans, study = dealers.car_loans(8000, seed + 1), dealers.settings()
    study["existing"].pop("decided_by")
    with only("restitution"):
        results = results_for(parse_study(study), loans.drop(columns=["truth", "excess"]))
        return planted_harm(loans), next((x.total for x in ANALYSES["restitution"].of(results).totals), None)


def seconds(frame, **study):
    def once():
        start = time.process_time()
        run_on(frame, **study)
        return time.process_time() - start

    return min(once() for _ in range(2))


def peak_of_run(study, out):
    import resource  # Windows has none, and the tests import this module.

    start = time.perf_counter()
    assert command(["run", str(study), "--out", str(out), "--export", "restitution"]) == 0
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20, time.perf_counter() - start


def write_million(folder):
    dealers.car_loans(1_000_000).drop(columns=["truth", "excess"]).to_csv(file := folder / "loans.csv", index=False)
    save_study(parse_study(dealers.settings(data={"file": str(file), "id": "account"})), folder / "study.toml")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("rows", nargs="*", default=["innocent", "planted", "owed", "time", "million"])
    parser.add_argument("--scale", type=float, default=1.0, help="a share of the files, for a quick trial")
    options = parser.parse_args()
    with ProcessPoolExecutor(mp_context=get_context("spawn")) as pool:
        if "innocent" in options.rows:
            n = round(200 * options.scale)
            found = list(pool.map(material, range(n), [(1500, 3000, 6000)[x % 3] for x in range(n)], [()] * n))
            print(f"Innocent lenders with a material finding: {sum(map(bool, found))} of {n}", [x for x in found if x])
        if "planted" in options.rows:
            n = round(20 * options.scale)
            found = list(pool.map(material, range(1000, 1000 + n), [10_000] * n, [tuple(TESTS)] * n))
            print(f"Found, of {n}:", {name: sum((name.title(), "Black") in x for x in found) for name in TESTS})
        if "owed" in options.rows:
            found = list(pool.map(owed, range(round(100 * options.scale))))
            held = sum(bool(total) and total.low <= harm <= total.high for harm, total in found)
            share = sum(total.value / harm for harm, total in found if total) / len(found)
            print(f"The interval holds the planted harm in {held} of {len(found)}. The total is {share:.2f} of it.")
    if "time" in options.rows:
        frame = applications(20_000).assign(rate=lambda each: each.markup + 6)
        none, priced = seconds(frame, **settings(())), seconds(frame, **settings((), price="rate"))
        each = (seconds(frame, **settings(price="rate")) - priced) / len(TESTS)
        print(f"A test takes {each:.2f} s, and the price stage {priced - none:.2f} s")
    if "million" in options.rows:
        with (
            tempfile.TemporaryDirectory() as name,
            ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool,
        ):
            pool.submit(write_million, folder := Path(name)).result()
            peak, taken = pool.submit(peak_of_run, folder / "study.toml", folder / "out").result()
            print(f"A million accounts: {peak:.2f} GB, {taken:.0f} s")


if __name__ == "__main__":
    main()
