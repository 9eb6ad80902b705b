"""What the application's executables run."""

import multiprocessing
import os
import sys
from pathlib import Path

from fairdesk.cli import main

if __name__ == "__main__":
    # A Windows executable with no console has None for these, and libraries write to them without looking.
    nowhere = Path(os.devnull).open("w", encoding="utf-8")  # noqa: SIM115
    sys.stdout, sys.stderr = sys.stdout or nowhere, sys.stderr or nowhere
    multiprocessing.freeze_support()
    sys.exit(main())
