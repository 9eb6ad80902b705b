"""A pilot's defaults in a later period, against the range that the study gave them."""

from fairdesk.engine.audit.results import Results
from fairdesk.engine.base import Message, say
from fairdesk.engine.policies.models.applicants import Applicants
from fairdesk.engine.policies.rule import Policy
from fairdesk.engine.portfolio.loan_fields import BAD, NO_OUTCOME
from fairdesk.engine.portfolio.portfolio import Portfolio
from fairdesk.engine.project.project import for_new_applicants
from fairdesk.engine.remedies.proposal import Pilot
from fairdesk.engine.report.advice import pilot_of
from fairdesk.engine.stats.counts import Share
from fairdesk.engine.stats.intervals import wilson


def check_pilot(results: Results, policy: Policy, portfolio: Portfolio, applicants: Applicants) -> Message | None:
    """The period's decisions record the pilot's loans as approved, so only today's cut-off can tell them apart."""
    if not (pilot := pilot_of(results, policy.name)):
        return None
    if not (today := for_new_applicants(results, results.base.policy.rule)):
        return say("pilot.no_rule")
    if absent := tuple(name for name in today.columns() if portfolio.table.find(name) is None):
        return say("pilot.no_columns", columns=absent)
    newly = (policy.rule.approval(applicants) > today.approval(applicants)) & (portfolio.outcome != NO_OUTCOME)
    weight = portfolio.weight * newly
    return judge_pilot(pilot, float(weight @ (portfolio.outcome == BAD)), float(weight.sum()))


def judge_pilot(pilot: Pilot, defaults: float, loans: float) -> Message:
    """Before all its loans are in, a pilot can only fail."""
    low, *_, high = pilot.bad_rates
    if not loans:
        return say("pilot.no_loans", wanted=pilot.loans)
    rate, ends = defaults / loans, wilson(Share(defaults, loans))
    if ends[0] > high:
        status = "above"
    elif loans < pilot.loans:
        status = "too_few"
    else:
        status = "perhaps_above" if rate > high else "below" if rate < low else "within"
    verdict = say(f"pilot.{status}", wanted=pilot.loans)
    return say("pilot.measured", loans=loans, rate=rate, low=low, high=high, verdict=verdict, window=pilot.window)
