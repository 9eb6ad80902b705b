"""Whether a recommendation keeps its limit on new applicants, and what it earns there. See docs/recommendation.md.

python -m tests.benchmarks.limits [--files N] [--python PYTHON]

Each file is 20,000 rows of Give Me Some Credit with every outcome, and is judged on 60,000 others. PYTHON may be one
that has an earlier release.
"""

import argparse
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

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


def one_file(python, loans, seed):
    rows = loans.sample(ROWS + NEW, random_state=seed)
    new, lines = rows[ROWS:], []
    good, group = (new[OUTCOME] == 0).to_numpy(), np.digitize(new["age"], [35, 66])
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)

        def fairdesk(*words):
            subprocess.run([python, "-m", "fairdesk", *words], cwd=folder, check=True, capture_output=True)

        rows[:ROWS].to_csv(folder / "loans.csv", index=False)
        new.to_csv(folder / "new.csv", index=False)
        (folder / "study.toml").write_text(STUDY, "utf-8")
        fairdesk("run", "study.toml", "--out", "out", "--export", "csv")
        for choice in pd.read_csv(folder / "out" / "choices.csv").query("recommended").itertuples():
            fairdesk("apply", f"out/policies/{choice.policy}.fairpolicy", "new.csv", "--out", f"{choice.limit}.csv")
            approved = pd.read_csv(folder / f"{choice.limit}.csv", usecols=["approved"])["approved"].to_numpy()
            gap = np.ptp([approved[good & (group == each)].mean() for each in range(3)])
            revenue = approved @ np.where(good, 1, -LOSS) / NEW
            lines.append({"seed": seed, "limit": choice.limit, "method": choice.method, "gap": gap, "revenue": revenue})
    return lines


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, default=12)
    parser.add_argument("--python", default=sys.executable)
    options = parser.parse_args()
    work = partial(one_file, options.python, pd.read_csv(CREDIT, index_col=0))
    with ThreadPoolExecutor(2) as pool:
        lines = pd.DataFrame([line for own in pool.map(work, range(options.files)) for line in own])
    lines["broken"] = lines["gap"] > lines["limit"]
    print(lines.round(3).to_string(), end="\n\n")
    print(lines.groupby("limit").agg(n=("gap", "size"), broken=("broken", "mean"), revenue=("revenue", "mean")))


if __name__ == "__main__":
    main()
