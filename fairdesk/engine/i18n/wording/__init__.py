"""The English wording of every message, by key. Other languages translate these templates."""

from fairdesk.engine.i18n.wording import (
    blind,
    brief,
    controls,
    deployment,
    estimation,
    findings,
    focal_points,
    headings,
    hmda,
    inputs,
    large_files,
    matched_pairs,
    periods,
    policies,
    portfolio,
    reading,
    regressions,
    report,
    saved,
    saving,
    scorecards,
    stages,
    study,
    terms,
    validation,
)

_MODULES = (
    *(blind, findings, headings, inputs, large_files, periods, policies, scorecards, deployment),
    *(controls, estimation, focal_points, hmda, matched_pairs, regressions, stages),
    *(portfolio, reading, report, saved, saving, study, terms, brief, validation),
)
WORDING: dict[str, str] = {key: template for module in _MODULES for key, template in module.WORDING.items()}
