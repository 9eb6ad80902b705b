"""The English wording of every message, by key. Other languages translate these templates."""

from fairdesk.engine.text.wording import (
    blind,
    findings,
    headings,
    periods,
    policies,
    portfolio,
    reading,
    report,
    saved,
    scale,
    study,
    terms,
)

WORDING: dict[str, str] = {
    key: template
    for module in (blind, findings, headings, periods, policies, portfolio, reading, report, saved, scale, study, terms)
    for key, template in module.WORDING.items()
}
