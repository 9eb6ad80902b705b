"""Where the bundled files are. `importlib.resources` would add 3 ms to the window's start."""

from importlib import import_module
from pathlib import Path

RESOURCES = Path(str(import_module("fairdesk.resources").__file__)).parent
