"""How FairDesk fares with random models that the libraries trained, with and without the lender's own scores.

python -m tests.benchmarks.own_models [a Python that has scorecardpy]
"""

import sys
import tempfile
from collections import Counter
from pathlib import Path

from tests.engine.policies.library_models import fares, random_cards, random_trees


def main():
    with tempfile.TemporaryDirectory() as name:
        trees = [random_trees(seed, Path(name)) for seed in range(200)]
        files = {"LightGBM": trees[::2], "XGBoost": trees[1::2]}
        files["OptBinning"] = random_cards(sys.executable, "optbinning", Path(name), 40)
        if sys.argv[1:]:
            files["scorecardpy"] = random_cards(sys.argv[1], "scorecardpy", Path(name), 12)
        wrong = 0
        for library, own in files.items():
            for with_scores in (True, False):
                found = {each.stem: fares(each, with_scores) for each in own}
                failed = [stem for stem, result in found.items() if result == "wrong"]
                print(library, "with" if with_scores else "without", "scores:", dict(Counter(found.values())), *failed)
                wrong += len(failed)
    return int(wrong > 0)


if __name__ == "__main__":
    sys.exit(main())
