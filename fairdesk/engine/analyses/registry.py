"""The analyses by name, in the order that they are run and shown, and the one list of findings that they add to."""

from importlib import import_module
from typing import Any

from fairdesk.engine.analyses.analysis import Analysis
from fairdesk.engine.analyses.focal_points.analysis import without_chance_findings
from fairdesk.engine.audit.findings import Finding, audit_findings, in_order
from fairdesk.engine.audit.results import Results

_MODULES = (
    "estimates.estimators",
    "estimates.quality",
    "focal_points.analysis",
    "after_controls.analysis",
    "regressions.analysis",
    "matched_pairs.analysis",
    "matched_pairs.conclusions",
    "outliers.analysis",
    "restitution.analysis",
    "redlining.analysis",
    "drivers.analysis",
    "proxies.analysis",
    "performance.analysis",
    "overrides.analysis",
    "validation.analysis",
    "denial_reasons.analysis",
)
ANALYSES: dict[str, Analysis[Any]] = {
    each.name: each for each in (import_module(f"{__package__}.{name}").ANALYSIS for name in _MODULES)
}
EXPORTS = {each.export: each for each in ANALYSES.values() if each.export}
"""The analyses that have tables of single applicants, by their format of `--export`."""


def findings_of(results: Results, policy: str | None = None) -> list[Finding]:
    """Every finding on a policy, by default the audited one, in the order that every output shows."""
    policy = policy or results.audited.name
    own = (each for name in results.attributes for each in audit_findings(results, results.audit(policy, name)))
    judged = without_chance_findings(results, own) if policy == "existing" else own
    return in_order([*judged, *(each for analysis in ANALYSES.values() for each in analysis.findings(results, policy))])
