import os
import sys
from pathlib import Path

import pytest

# The tests run on every core at once, where the libraries' own threads would only spin.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.setdefault("OMP_WAIT_POLICY", "passive")
if sys.platform == "linux":
    os.environ["QT_QPA_PLATFORM"] = "offscreen"


@pytest.fixture(scope="session")
def shared():
    """The folder of public credit files and their studies, which is not part of the project."""
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not (folder / "data").is_dir():
        pytest.skip("the public credit files are not in ../shared/data")
    return folder
