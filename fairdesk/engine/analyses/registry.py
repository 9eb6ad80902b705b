"""The analyses by name, in the order that they are run and shown, and the one list of findings that they add to."""

from pkgutil import resolve_name
from typing import Any

from fairdesk.engine.analyses.analysis import Analysis
from fairdesk.engine.analyses.focal_points.analysis import without_chance_findings
from fairdesk.engine.audit.findings import Finding, audit_findings, in_order
from fairdesk.engine.audit.results import Results

_CLASSES = (
    "estimates.estimators:EstimateAnalysis",
    "estimates.quality:QualityAnalysis",
    "focal_points.analysis:FocalPointAnalysis",
    "after_controls.analysis:AfterControlsAnalysis",
    "regressions.analysis:RegressionAnalysis",
    "matched_pairs.analysis:MatchedPairAnalysis",
    "matched_pairs.conclusions:ConclusionAnalysis",
    "outliers.analysis:OutlierAnalysis",
    "restitution.analysis:RestitutionAnalysis",
    "redlining.analysis:RedliningAnalysis",
    "drivers.analysis:DriverAnalysis",
    "proxies.analysis:ProxyAnalysis",
    "performance.analysis:PerformanceAnalysis",
    "overrides.analysis:OverrideAnalysis",
    "validation.analysis:ValidationAnalysis",
    "denial_reasons.analysis:DenialReasonAnalysis",
)
ANALYSES: dict[str, Analysis[Any]] = {x.name: x() for x in (resolve_name(f"{__package__}.{name}") for name in _CLASSES)}
EXPORTS = {each.export: each for each in ANALYSES.values() if each.export}
"""The analyses that have tables of single applicants, by their format of `--export`."""


def findings_of(results: Results, policy: str | None = None) -> list[Finding]:
    """Every finding on a policy, by default the audited one, in the order that every output shows."""
    policy = policy or results.audited.name
    own = (each for name in results.attributes for each in audit_findings(results, results.audit(policy, name)))
    judged = without_chance_findings(results, own) if policy == "existing" else own
    return in_order([*judged, *(each for analysis in ANALYSES.values() for each in analysis.findings(results, policy))])
