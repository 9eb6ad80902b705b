"""The names, addresses and the like that a project of format 1 or 2 may hold, and how it is rid of them."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from fairdesk.engine.base import Message
from fairdesk.engine.policies.private_values import columns_held, private_inputs, stored_warning
from fairdesk.engine.policies.rules import Recorded
from fairdesk.engine.portfolio.privacy import RARE, look_personal
from fairdesk.engine.project.project import Period, Project

_QUOTING = frozenset(["found", "example", "examples"])
FEWEST_LISTED = 12
"""A baseline lists a column's 20 commonest values at most. With fewer than these, it is an ordinary category."""


def flag_project(project: dict[str, Any]) -> None:
    """The migration from format 2: a warning in the results and in each period that holds such values."""
    columns: list[str] = []
    applicants, usual = 0, None
    if results := project["results"]:
        baseline = results["yardstick"]
        applicants, usual = results["provenance"]["steps"][-1]["rows"], baseline.get("usual")
        policies = [each["policy"] for each in results["candidates"].values()]
        columns = private_inputs(policies, usual, applicants)
        for name, bands in baseline["inputs"].items():
            sizes = dict(zip(bands["categories"] or (), bands["sizes"], strict=False))
            columns += [name] if name not in results["attributes"] and _are_private(name, sizes) else []
        reasons = Counter[str]()
        for each in results["analyses"].get("denial_reasons", ()):
            reasons[each["reason"]] += each["own"][0] / len(results["attributes"])
        columns += results["study"]["existing"]["reasons"] if _are_private("", reasons) else []
        results["warnings"] += stored_warning(columns := list(dict.fromkeys(columns)))
    for period in project["periods"]:
        period["notes"] += stored_warning(private_inputs(period.get("basis"), usual, applicants))


def _are_private(name: str, sizes: Mapping[str, float]) -> bool:
    rare = sum(size < RARE for size in sizes.values())
    return len(sizes) >= FEWEST_LISTED and (rare > len(sizes) / 2 or look_personal(name, list(sizes)))


def privacy_notes(project: Project) -> list[Message]:
    return [each for each in (project.results.warnings if project.results else ()) if each.kind == "private_values"]


def without_private_models(project: Project) -> Project:
    """Once the study has been run again, its earlier periods keep their figures and let go of such a model.

    The notes that quote a period's cells go too.
    """
    if not project.results or privacy_notes(project):
        return project
    return replace(project, periods=tuple(map(_cleared, project.periods)))


def _cleared(period: Period) -> Period:
    if not columns_held(period.notes) or not (basis := period.basis):
        return period
    notes = tuple(each for each in period.notes if each.kind != "private_values" and _QUOTING.isdisjoint(each.values))
    return replace(period, notes=notes, basis=replace(basis, policy=replace(basis.policy, rule=Recorded(None))))
