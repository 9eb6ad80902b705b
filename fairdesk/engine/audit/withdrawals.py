"""The files that were closed with no decision: each group's share, and the sample on which they are examined."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from fairdesk.engine.audit.leaks import Sides, follows_decision
from fairdesk.engine.data.loan_fields import BAD, GOOD
from fairdesk.engine.data.portfolio import Applications
from fairdesk.engine.examination.sample import Sample
from fairdesk.engine.measure.counts import by_cell, shares_by
from fairdesk.engine.measure.findings import compare_withdrawals
from fairdesk.engine.results import Audit

MOST_EXTRA_BLANKS = 0.25


def withdrawal_sample(applications: Applications | None, controls: Iterable[str]) -> Sample | None:
    """None if no file was withdrawn.

    A control that withdrawn files lack, such as a score that was never pulled, would explain any gap. It is left out.
    """
    if applications is None or not applications.withdrawn.any():
        return None
    portfolio, side = applications.portfolio, np.where(applications.withdrawn, BAD, GOOD)

    def precedes(name: str) -> bool:
        sides = Sides.of(column := portfolio.table.column(name), side)
        extra_blanks = sides.share(BAD, sides.only(0)) - sides.share(GOOD, sides.only(0))
        return not column.is_empty().all() and extra_blanks < MOST_EXTRA_BLANKS and not follows_decision(sides, column)

    return Sample(
        "withdrawal", None, portfolio, applications.withdrawn.astype(float), tuple(filter(precedes, controls))
    )


def with_withdrawals(audits: Iterable[Audit], applications: Applications, threshold: float | None) -> list[Audit]:
    """The audits of the lender's own decisions, with each group's withdrawn files and their gap."""
    portfolio = applications.portfolio
    shares = by_cell(portfolio, lambda x: shares_by(x, portfolio.weight * applications.withdrawn, portfolio.weight))

    def audited(audit: Audit) -> Audit:
        own = {group: shares[audit.attribute, audit.segment, group] for group in audit.counts}
        gaps = compare_withdrawals(own, audit.reference, threshold)
        return replace(audit, withdrawn=own, disparities=(*audit.disparities, *gaps))

    return list(map(audited, audits))
