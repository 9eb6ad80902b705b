"""FairDesk measures, explains and repairs disparities in credit decisions. docs/python.md describes these names."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from fairdesk.version import __version__

if TYPE_CHECKING:
    from fairdesk.engine.apply.row_estimates import estimate
    from fairdesk.engine.deploy.package import deploy
    from fairdesk.engine.errors import FairDeskError
    from fairdesk.engine.policy.file import load_policy
    from fairdesk.engine.report.dataframes import result_tables
    from fairdesk.engine.run import run_study
    from fairdesk.engine.study import load_study

__all__ = [
    "FairDeskError",
    "__version__",
    "deploy",
    "estimate",
    "load_policy",
    "load_study",
    "result_tables",
    "run_study",
]

# Imported on first use, so that the window is up before the engine's libraries have loaded.
_HOMES = {
    "FairDeskError": "errors",
    "deploy": "deploy.package",
    "estimate": "apply.row_estimates",
    "load_policy": "policy.file",
    "load_study": "study",
    "result_tables": "report.dataframes",
    "run_study": "run",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'fairdesk' has no attribute {name!r}")
    return getattr(import_module(f"fairdesk.engine.{_HOMES[name]}"), name)
