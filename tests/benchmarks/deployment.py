"""Whether five other programs decide Give Me Some Credit's 45,000 test rows as `apply` does.

python -m tests.benchmarks.deployment
"""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

import fairdesk
from fairdesk.engine.deployment.decisions import saved_policy
from fairdesk.engine.study import parse_study
from tests.benchmarks.__main__ import CREDIT
from tests.benchmarks.bench import settings
from tests.benchmarks.scorecards import with_parts
from tests.engine.deployment import systems
from tests.engine.lender import results_for


def main():
    loans = with_parts(pd.read_csv(sys.argv[1] if sys.argv[1:] else CREDIT, index_col=0).reset_index(drop=True), 0)
    study = settings("loans.csv", methods=["scorecard", "cutoff"], limits=[0.15]) | {"split": {"column": "part"}}
    results, wrong = results_for(parse_study(study), loans), 0
    print("| Policy | Program | Rows | Decided otherwise | Largest difference in score | Seconds |")
    with tempfile.TemporaryDirectory() as name, systems.postgresql() as by_postgresql:
        programs = {"SQLite": systems.by_sqlite, "DuckDB": systems.by_duckdb, "PostgreSQL": by_postgresql}
        programs |= {"pypmml": systems.by_pypmml, "LibreOffice": systems.by_libreoffice}
        for chosen in results.chosen:
            fairdesk.deploy(policy := saved_policy(results, chosen), folder := Path(name, chosen))
            rows = loans.loc[loans.part == "test", list(policy.columns)]
            rows = pd.concat([rows, pd.read_csv(folder / "test_cases.csv")[list(rows)]], ignore_index=True)
            expected = policy.decide(rows)
            for program, decide in programs.items():
                if program != "LibreOffice" or (folder / "scorecard.xlsx").exists():
                    start, found = time.perf_counter(), decide(folder, rows)
                    otherwise = int(
                        (found.approved != expected.approved).sum()
                        + (found.score.isna() != expected.score.isna()).sum()
                    )
                    apart, seconds = np.nanmax(np.abs(found.score - expected.score)), time.perf_counter() - start
                    print(
                        f"| {chosen} | {program} | {len(rows):,} | {otherwise} | {apart:.1e} | {seconds:.0f} |",
                        flush=True,
                    )
                    wrong += otherwise
    return int(wrong > 0)


if __name__ == "__main__":
    sys.exit(main())
