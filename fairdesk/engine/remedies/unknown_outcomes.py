"""What a loan is taken to earn where nobody knows its outcome, as for an applicant whom the lender refused."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit

from fairdesk.engine.policies.models.applicants import Applicants
from fairdesk.engine.policies.tilt import Tilt
from fairdesk.engine.portfolio.loan_fields import NO_OUTCOME
from fairdesk.engine.portfolio.portfolio import Portfolio
from fairdesk.engine.reading.table import Floats

STRESS = 2.0
"""The stressed odds of default, over the estimated ones."""
NOTABLE_SHARE = 0.01
"""Fewer loans than this with no outcome are left out of the revenue, and are not costed."""


@dataclass(frozen=True)
class RiskModel:
    """The chance of repayment and the payoffs are those of `break_even`, which has no adjustment."""

    break_even: Tilt

    def log_odds(self, applicants: Applicants) -> Floats:
        """NaN where the lender's own score is absent."""
        rule = self.break_even
        return rule.log_odds([applicants.margins(model) for model in rule.models], applicants.table)

    def expected_profit(self, applicants: Applicants, stress: float = 1.0) -> Floats:
        """An applicant with no score is taken to default."""
        chance = np.nan_to_num(expit(self.log_odds(applicants) - np.log(stress)))
        return self.break_even.payoffs.expected_profit(chance, applicants.table)

    def costed(self, portfolio: Portfolio, applicants: Applicants, stress: float = STRESS) -> Portfolio:
        """The portfolio, with each unknown outcome at its expected profit."""
        unknown = portfolio.outcome == NO_OUTCOME
        profit = np.where(unknown, self.expected_profit(applicants, stress), portfolio.profit)
        return replace(portfolio, profit=profit, priced=portfolio.priced | unknown)


def has_unknown_outcomes(portfolio: Portfolio) -> bool:
    return bool(portfolio.weight @ (portfolio.outcome == NO_OUTCOME) > NOTABLE_SHARE * portfolio.weight.sum())
