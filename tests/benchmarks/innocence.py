"""How often the gap after controls accuses an innocent lender, and finds a guilty one, as in docs/examination.md.

    python -m tests.benchmarks.innocence [--scale 0.1] [--seed 1]

The exit status is 1 if a target is missed.
"""

import argparse
import sys
import time
import warnings

import numpy as np
import pandas as pd
import statsmodels.api as sm

from tests.benchmarks.lenders import LENDERS, examination_of

ALPHA, MOST_ACCUSED, FEWEST_FOUND = 0.05, 0.07, 0.9
RUNS = {
    "Innocent, 300 to 4,000 rows": (False, (300, 600, 1_000, 2_000, 4_000), 200),
    "Planted gap, 4,000 rows": (True, (4_000,), 40),
    "Innocent, 40,000 rows": (False, (40_000,), 40),
    "Planted gap, 40,000 rows": (True, (40_000,), 5),
}
"""Whether a gap is planted, the sizes that the files take in turn, and the files of each lender."""


def plain_regression(frame, lender):
    """The group's coefficient and p-value. A number is one linear term, and a blank or a word has an indicator."""
    terms = [(frame.race == "Black").rename("group")]
    for name in lender.controls:
        numbers = pd.to_numeric(frame[name], errors="coerce")
        if numbers.notna().any():
            terms.append(((numbers - numbers.mean()) / numbers.std()).fillna(0))
        words = frame[name].astype(object).where(numbers.isna(), "a number").fillna("blank")
        terms.append(pd.get_dummies(words, drop_first=True))
    terms = sm.add_constant(pd.concat(terms, axis=1).to_numpy(float))
    with warnings.catch_warnings(action="ignore"):
        if lender.target == "price":
            fit = sm.OLS(frame.rate.to_numpy(), terms).fit(cov_type="HC1")
        else:
            fit = sm.GLM(1 - frame.approved.to_numpy(), terms, sm.families.Binomial()).fit()
    return fit.params[1], fit.pvalues[1]


def trial(lender, rows, planted, seed):
    """Whether each method gives a significant gap, which must be against the group where one was planted."""
    frame = lender.file(np.random.default_rng(seed), rows, lender.penalty * planted)
    gap = examination_of(frame, lender.settings()).gap(lender.target, "race", "Black")
    found = [
        value is not None and p_value < ALPHA and (value > 0 or not planted)
        for value, p_value in ((gap.value, gap.p_value), plain_regression(frame, lender))
    ]
    return *found, gap.value is not None, gap.value or 0.0


def print_line(run, title, trials):
    """A file whose gap is not measurable counts neither for the innocent nor as found."""
    ours, plain, measured, gaps = np.array(trials, float).T
    share = ours.mean() if RUNS[run][0] else ours.sum() / measured.sum()
    figures = f"{len(trials)} | {measured.sum():.0f} | {share:.1%} | {plain.mean():.1%}"
    print(f"| {run} | {title} | {figures} | {gaps.sum() / measured.sum():+.4f} |", flush=True)
    return share


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--scale", type=float, default=1.0, help="a share of the files, for a quick trial")
    parser.add_argument("--seed", type=int, default=0)
    options, missed = parser.parse_args(), 0
    print("| Run | Lender | Files | Measurable | Significant | By regression | Mean gap |\n" + "| --- " * 7 + "|")
    for number, (run, (planted, sizes, files)) in enumerate(RUNS.items()):
        together = []
        for kind, lender in enumerate(LENDERS.values()):
            trials = [
                trial(lender, sizes[file % len(sizes)], planted, [options.seed, number, kind, file])
                for file in range(max(1, round(files * options.scale)))
            ]
            print_line(run, lender.title, trials)
            together += trials
        share = print_line(run, "All", together)
        missed += share < FEWEST_FOUND if planted else share > MOST_ACCUSED
    print(f"\n{missed} missed, in {time.process_time() / 60:.1f} minutes of processor time")
    return int(missed > 0)


if __name__ == "__main__":
    sys.exit(main())
