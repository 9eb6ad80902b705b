"""Makes up the car-loan sample: `python -m tools.car_sample`. No row is a real borrower's."""

from pathlib import Path

from tests.engine.dealers import car_loans

FILE = Path(__file__).resolve().parents[1] / "resources" / "samples" / "car-loans.csv.gz"

if __name__ == "__main__":
    loans = car_loans(12_000).drop(columns=["truth", "excess"])
    loans.to_csv(FILE, index=False, lineterminator="\n", compression={"method": "gzip", "mtime": 0})
