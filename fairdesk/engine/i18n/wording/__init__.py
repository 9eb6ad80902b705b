"""The English wording of every message, by key. Other languages translate these templates."""

from fairdesk.engine.i18n.wording import (
    blind,
    findings,
    headings,
    inputs,
    large_files,
    periods,
    policies,
    portfolio,
    reading,
    report,
    saved,
    saving,
    study,
    terms,
)

_MODULES = (
    *(blind, findings, headings, inputs, large_files, periods, policies),
    *(portfolio, reading, report, saved, saving, study, terms),
)
WORDING: dict[str, str] = {key: template for module in _MODULES for key, template in module.WORDING.items()}
