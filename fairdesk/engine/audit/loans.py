"""Each group's priced loans and their amount, from which a price gap is put in money."""

from collections.abc import Iterable
from dataclasses import replace

from fairdesk.engine.data.portfolio import Portfolio
from fairdesk.engine.data.table import Flags
from fairdesk.engine.examination.prices import amounts_lent, loans_of
from fairdesk.engine.measure.counts import by_cell
from fairdesk.engine.results import Audit


def with_loans(audits: Iterable[Audit], portfolio: Portfolio, priced: Flags) -> list[Audit]:
    amounts = amounts_lent(portfolio, portfolio.weight * priced)
    sums = by_cell(portfolio, lambda groups: zip(*(groups.sums(each).tolist() for each in amounts), strict=True))
    return [
        replace(audit, loans={group: loans_of(*sums[audit.attribute, audit.segment, group]) for group in audit.counts})
        for audit in audits
    ]
