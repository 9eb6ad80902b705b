"""How often a limit asked for at a confidence of 0.9 truly holds, as tabled in docs/blind-remedies.md.

python -m tests.benchmarks.confidence
"""

import sys

from fairdesk.engine.stats.criteria import CRITERION_RATES
from tests.engine.remedies.test_confidence import share_held

METHODS = ["blind_tilt", "group_cutoffs", "flip", "cutoff"]
RUNS, ROWS, LIMIT, TARGET = 100, 8000, 0.15, 0.85

if __name__ == "__main__":
    print(f"| Criterion | Groups | {' | '.join(METHODS)} |")
    lowest = 1.0
    for criterion, groups in zip(CRITERION_RATES, ("ab", "abc", "ab", "abc", "ab"), strict=True):
        held = share_held(METHODS, criterion, groups, LIMIT, 0.9, RUNS, ROWS).values()
        print(f"| `{criterion}` | {len(groups)} | {' | '.join(f'{share:.0%}' for share in held)} |", flush=True)
        lowest = min(lowest, *held)
    sys.exit(lowest < TARGET)
