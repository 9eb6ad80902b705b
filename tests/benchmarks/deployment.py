"""Whether other programs decide as `apply` does: on Give Me Some Credit's 45,000 test rows, or on random policies.

python -m tests.benchmarks.deployment [random]

PostgreSQL, MySQL, Java and LibreOffice must be installed.
"""

import sys
import tempfile
import time
from collections import defaultdict
from dataclasses import replace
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
from tests.engine.deployment.random_policies import for_pmml, random_policy, write
from tests.engine.lender import results_for


def differences(found, expected):
    """The rows with another decision, with other reasons or review, and the largest difference in score."""
    # A database need not keep a table's rows in the order in which they were loaded.
    found = found.sort_values("id", ignore_index=True) if "id" in found else found
    said = [name for name in found if name == "review" or name.startswith("reason_")]
    theirs, ours = (each[said].astype(object).fillna("") for each in (found, expected))
    scores = found.score.astype(float)
    decided = (found.approved != expected.approved) | (scores.isna() != expected.score.isna())
    return int(decided.sum()), int((theirs != ours).any(axis=1).sum()), np.nanmax(np.abs(scores - expected.score))


def real_policies(folder):
    loans = with_parts(pd.read_csv(CREDIT, index_col=0).reset_index(drop=True), 0)
    study = settings("loans.csv", methods=["scorecard", "cutoff"], limits=[0.15]) | {"split": {"column": "part"}}
    results = results_for(parse_study(study), loans)
    for chosen in results.chosen:
        policy = saved_policy(results, chosen)
        fairdesk.deploy(policy := replace(policy, schema=replace(policy.schema, id="id")), folder / chosen)
        rows = loans.loc[loans.part == "test", list(policy.columns)]
        cases = pd.read_csv(folder / chosen / "test_cases.csv").query("needs_text == 0")[list(rows)].astype(float)
        rows = pd.concat([rows, cases], ignore_index=True).assign(id=lambda x: x.index)
        yield chosen, policy, policy.decide(rows), rows


def main():
    is_random, found = sys.argv[1:] == ["random"], defaultdict(list)
    with tempfile.TemporaryDirectory() as name, systems.postgresql() as by_postgresql, systems.mysql() as by_mysql:
        programs = {"SQLite": systems.by_sqlite, "DuckDB": systems.by_duckdb, "PostgreSQL": by_postgresql}
        programs |= {"MySQL": by_mysql, "JPMML": systems.by_jpmml, "pypmml": systems.by_pypmml}
        programs |= {"LibreOffice": systems.by_libreoffice}
        policies = (("random", *random_policy(seed)) for seed in range(70)) if is_random else real_policies(Path(name))
        for chosen, policy, expected, rows in policies:
            (folder := Path(name, chosen)).mkdir(exist_ok=True)
            for program, decide in programs.items():
                if program != "LibreOffice" or (folder / "scorecard.xlsx").exists():
                    write(policy, folder, "mysql" if program == "MySQL" else "standard")
                    given = for_pmml(rows) if is_random and "pmml" in program.lower() else rows
                    start, decided = time.perf_counter(), decide(folder, given)
                    found[chosen, program].append(
                        (len(rows), *differences(decided, expected), time.perf_counter() - start)
                    )
    print("| Policy | Program | Rows | Decided otherwise | Other reasons or review | Largest difference | Seconds |")
    for (chosen, program), runs in found.items():
        rows, decided, said, _, seconds = np.sum(runs, axis=0)
        apart = np.max(runs, axis=0)[3]
        print(f"| {chosen} | {program} | {rows:,.0f} | {decided:.0f} | {said:.0f} | {apart:.1e} | {seconds:.0f} |")
    return int(any(run[1] or run[2] for runs in found.values() for run in runs))


if __name__ == "__main__":
    sys.exit(main())
