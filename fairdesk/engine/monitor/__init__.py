"""Next quarter: the same groups and the same policy, measured on a new file."""

from fairdesk.engine.monitor.account import (
    limit_headline,
    period_accounts,
    period_headlines,
    period_sheets,
    period_title,
)
from fairdesk.engine.monitor.measuring import default_label, measure_period, periods_of

__all__ = [
    "default_label",
    "limit_headline",
    "measure_period",
    "period_accounts",
    "period_headlines",
    "period_sheets",
    "period_title",
    "periods_of",
]
