"""What the scorecards keep of `blind_tilt`'s revenue, as tabled in docs/scorecards.md.

python -m tests.benchmarks.scorecards [--optbinning PYTHON]
"""

import argparse
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from fairdesk.engine.report.sheets import result_tables
from fairdesk.engine.study import load_study, parse_study, study_settings
from fairdesk.engine.study.file import sample_study
from tests.benchmarks.__main__ import CREDIT
from tests.benchmarks.bench import OUTCOME, settings
from tests.engine.lender import results_for

SEEDS = range(5)
METHODS = {
    True: ["blind_tilt", "scorecard", "scorecard_search", "blind_search", "cutoff"],
    False: ["scorecard", "scorecard_search"],
}
OPTBINNING = """
import sys
import pandas as pd
from optbinning import BinningProcess, Scorecard
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

loans = pd.read_csv(sys.argv[1])
part, bad = loans.pop("part"), loans.pop("bad")
card = Scorecard(BinningProcess(list(loans)), LogisticRegression()).fit(loans[part == "fit"], bad[part == "fit"])
print(2 * roc_auc_score(bad[part == "test"], card.predict_proba(loans[part == "test"])[:, 1]) - 1)
"""


def with_parts(loans, seed):
    """The peers' protocol: half the rows fit, a fifth tune, and the rest test."""
    rank = np.argsort(np.random.default_rng(seed).permutation(len(loans))) / len(loans)
    return loans.assign(part=np.select([rank < 0.5, rank < 0.7], ["fit", "tune"], "test"))


def their_gini(python, loans, inputs, bad):
    with tempfile.TemporaryDirectory() as folder:
        loans[[*inputs, "part"]].assign(bad=bad.astype(int)).to_csv(file := Path(folder, "loans.csv"), index=False)
        return float(subprocess.check_output([python, "-W", "ignore", "-c", OPTBINNING, file]).split()[-1])


def table(title, loans, study, limits, bad, python):
    choices, theirs = [], []
    for seed, (monotone, methods) in ((seed, pair) for seed in SEEDS for pair in METHODS.items()):
        repair = study["repair"] | {"limits": [1, *limits], "methods": methods, "scorecard": {"monotone": monotone}}
        repair["confidence"] = 0.5
        frame = with_parts(loans, seed)
        tables = result_tables(results_for(parse_study(study | {"repair": repair, "split": {"column": "part"}}), frame))
        shape = tables["choices"].method.str.startswith("scorecard").map({True: ", monotone" if monotone else ", free"})
        choices.append(tables["choices"].assign(method="`" + tables["choices"].method + "`" + shape.fillna("")))
        if python and monotone:
            theirs.append(their_gini(python, frame, tables["columns"].query("in_blind").column, bad))
    every = pd.concat(choices).fillna({"revenue_per_applicant": 0})
    revenue, gap, gini = (every.pivot_table(x, "method", "limit") for x in ("revenue_per_applicant", "gap", "gini"))
    share = revenue[limits].sum(axis=1) / revenue.loc["`blind_tilt`", limits].sum()
    print(f"\n{title}\n\n| Limit | {' | '.join(f'{x:.2f}' for x in limits)} | Share of the tilt | Gini, no limit |")
    for name in share.sort_values(ascending=False).index:
        cells = (f"{revenue.loc[name, x]:.3f} ({gap.loc[name, x]:.3f})".replace("0.", ".") for x in limits)
        print(f"| {name} | {' | '.join(cells)} | {share[name]:.1%} | {gini.loc[name, 1]:.4f} |")
    print(f"OptBinning's Gini: {np.mean(theirs):.4f}" if theirs else "", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--credit", type=Path, default=CREDIT, help="Give Me Some Credit's training file")
    parser.add_argument("--optbinning", type=Path, metavar="PYTHON", help="one that has it")
    options = parser.parse_args()
    loans, limits = pd.read_csv(options.credit, index_col=0).reset_index(drop=True), [0.2, 0.15, 0.1, 0.05, 0.01]
    table("Give Me Some Credit", loans, settings("loans.csv"), limits, loans[OUTCOME] == 1, options.optbinning)
    sample = load_study(sample_study("credit-cards"))
    loans = pd.read_csv(sample.data.file)
    table(
        "Taiwan", loans, study_settings(sample), [0.1, 0.05, 0.02, 0.01], loans.outcome != "repaid", options.optbinning
    )


if __name__ == "__main__":
    main()
