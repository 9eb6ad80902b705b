"""FairDesk measures, explains and repairs disparities in credit decisions. docs/python.md describes these names."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from fairdesk.version import __version__

if TYPE_CHECKING:
    from fairdesk.engine.base import FairDeskError
    from fairdesk.engine.deployment.row_estimates import estimate
    from fairdesk.engine.policies.file import load_policy
    from fairdesk.engine.report.sheets import result_tables
    from fairdesk.engine.run import run_study
    from fairdesk.engine.study import load_study
    from fairdesk.export.deployment import deploy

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
    "FairDeskError": "engine.base.errors",
    "deploy": "export.deployment",
    "estimate": "engine.deployment.row_estimates",
    "load_policy": "engine.policies.file",
    "load_study": "engine.study",
    "result_tables": "engine.report.sheets",
    "run_study": "engine.run",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'fairdesk' has no attribute {name!r}")
    return getattr(import_module(f"fairdesk.{_HOMES[name]}"), name)
