"""The study's tests of other outcomes: which can be made, and their raw gaps."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial

from fairdesk.engine.audit.results import Audit
from fairdesk.engine.base import say
from fairdesk.engine.portfolio.portfolio import Portfolio
from fairdesk.engine.reading.table import Floats
from fairdesk.engine.stats.counts import Share, by_cell
from fairdesk.engine.stats.intervals import Estimate
from fairdesk.engine.stats.judgements import with_findings
from fairdesk.engine.stats.means import Moments, mean_gap, moments_by
from fairdesk.engine.stats.metrics import withdrawal_gap
from fairdesk.engine.stats.sizes import FEWEST_TO_JUDGE, too_few_to_show
from fairdesk.engine.stats.stages import Stage
from fairdesk.engine.study.schema import Metric


def with_tests(
    audits: Iterable[Audit],
    portfolio: Portfolio,
    stages: Iterable[Stage],
    approval: Floats | None,
    thresholds: Mapping[Metric, float],
) -> list[Audit]:
    """The audits of the lender's own policy, with the raw gaps of those stages that are tests."""
    audits = list(audits)
    for stage in (each for each in stages if each.is_test):
        assert stage.column
        spread = None if stage.is_binary else portfolio.table.column(stage.column).spread
        values = stage.read(portfolio.table, approval)
        moments = by_cell(portfolio, partial(moments_by, values, portfolio.weight, spread=spread))
        for place, audit in enumerate(audits):
            own = {group: moments[audit.attribute, audit.segment, group] for group in audit.counts}
            audit = replace(audit, reached=audit.reached | {stage.name: {group: x.size for group, x in own.items()}})
            estimates = {group: _raw_gap(stage, own, (group, audit.reference)) for group in audit.compared}
            found = with_findings(stage.raw, estimates, thresholds.get(stage.raw), audit.at(stage), audit.reference)
            audits[place] = replace(audit, disparities=(*audit.disparities, *found))
    return audits


def _raw_gap(stage: Stage, moments: Mapping[str, Moments], names: tuple[str, str]) -> Estimate:
    for name in names:
        if not (own := moments[name]).size:
            return Estimate(reason=say("reason.no_value", group=name))
        if reason := own.why_not(name) or (too_few_to_show(name) if own.size < FEWEST_TO_JUDGE else None):
            return Estimate(reason=reason)
    group, reference = (moments[name] for name in names)
    if not stage.is_binary:
        return mean_gap(group, reference)
    shares = [Share(round(each.mean * each.size, 9), each.size, each.products) for each in (group, reference)]
    return withdrawal_gap(shares[0], shares[1], names)
