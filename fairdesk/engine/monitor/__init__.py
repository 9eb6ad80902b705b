"""Monitoring: the study's groups and policy, measured on a later period's file."""

from fairdesk.engine.monitor.measure import default_label, measure_period, periods_of
from fairdesk.engine.monitor.period_summary import period_headlines, period_sheets, period_summaries, period_title

__all__ = [
    "default_label",
    "measure_period",
    "period_headlines",
    "period_sheets",
    "period_summaries",
    "period_title",
    "periods_of",
]
