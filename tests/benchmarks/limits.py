"""Whether a recommendation keeps its limit on new applicants, and what it earns there. See docs/recommendation.md.

python -m tests.benchmarks.limits [--files N] [--first SEED] [--python PYTHON]

Each file is 20,000 rows of Give Me Some Credit with every outcome, and is judged on 60,000 others. PYTHON may be one
that has an earlier release.
"""

import argparse
import subprocess
import tempfile
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd

from fairdesk import load_study, run_study
from fairdesk.engine.analyses.registry import ANALYSES
from fairdesk.engine.policies.models.applicants import Applicants
from fairdesk.engine.reading.loading import table_from_frame
from tests.benchmarks.__main__ import CREDIT
from tests.benchmarks.bench import OUTCOME

ROWS, NEW, LOSS, LIMITS = 20_000, 60_000, 20, [0.15, 0.1]
STUDY = f"""
data.file = "loans.csv"
outcome = {{ column = "{OUTCOME}", good = 0 }}
attribute = [{{ column = "age", groups = {{ young = "<35", middle = ">=35 <=65", old = ">65" }} }}]
money = {{ gain = 1, loss = {LOSS} }}

[repair]
attribute = "age"
criterion = "equal_opportunity"
limits = {LIMITS}
methods = ["cutoff", "scorecard_search", "blind_search"]
"""


def decided_here(folder, new):
    """Each recommendation's limit, method and approvals. The analyses bear on none of them, and are left out."""
    with patch.dict(ANALYSES, clear=True):
        results = run_study(load_study(folder / "study.toml"))
    applicants = Applicants(table_from_frame(new.reset_index(drop=True)))
    for verdict in (each for each in results.verdicts if each.recommended):
        policy = results.candidates[verdict.recommended].policy
        yield verdict.limit, policy.method, policy.rule.approval(applicants)


def decided_by(python, folder, new):
    """The same from the command line, which every release has."""

    def fairdesk(*words):
        subprocess.run([python, "-m", "fairdesk", *words], cwd=folder, check=True, capture_output=True)

    new.to_csv(folder / "new.csv", index=False)
    fairdesk("run", "study.toml", "--out", "out", "--export", "csv")
    for choice in pd.read_csv(folder / "out" / "choices.csv").query("recommended").itertuples():
        fairdesk("apply", f"out/policies/{choice.policy}.fairpolicy", "new.csv", "--out", f"{choice.limit}.csv")
        yield choice.limit, choice.method, pd.read_csv(folder / f"{choice.limit}.csv")["approved"].to_numpy()


def one_file(decided, seed):
    rows = pd.read_csv(CREDIT, index_col=0).sample(ROWS + NEW, random_state=seed)
    new, lines = rows[ROWS:], []
    good, group = (new[OUTCOME] == 0).to_numpy(), np.digitize(new["age"], [35, 66])
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        rows[:ROWS].to_csv(folder / "loans.csv", index=False)
        (folder / "study.toml").write_text(STUDY, "utf-8")
        for limit, method, approved in decided(folder, new):
            gap = np.ptp([approved[good & (group == each)].mean() for each in range(3)])
            revenue = approved @ np.where(good, 1, -LOSS) / NEW
            lines.append({"seed": seed, "limit": limit, "method": method, "gap": gap, "revenue": revenue})
            print(f"seed {seed}, limit {limit}: {method}, gap {gap:.4f}, revenue {revenue:.4f}", flush=True)
    return lines


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, default=12)
    parser.add_argument("--first", type=int, default=0)
    parser.add_argument("--python")
    options = parser.parse_args()
    work = partial(one_file, partial(decided_by, options.python) if options.python else decided_here)
    with ProcessPoolExecutor(2) as pool:
        seeds = range(options.first, options.first + options.files)
        lines = pd.DataFrame([line for own in pool.map(work, seeds) for line in own])
    lines["broken"] = lines["gap"] > lines["limit"]
    print(lines.groupby("limit").agg(n=("gap", "size"), broken=("broken", "mean"), revenue=("revenue", "mean")))


if __name__ == "__main__":
    main()
