"""The figures of an audit that need more than counts: withdrawals, loans, other outcomes and gaps after controls."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from fairdesk.engine.audit.leaks import ValueCounts, follows_decision
from fairdesk.engine.audit.results import Audit
from fairdesk.engine.base import Message, say
from fairdesk.engine.portfolio.loan_fields import BAD, GOOD
from fairdesk.engine.portfolio.portfolio import Applications, Portfolio
from fairdesk.engine.reading.table import Flags, Floats
from fairdesk.engine.stats.counts import Share, by_cell, shares_by
from fairdesk.engine.stats.examination import Examination, Place
from fairdesk.engine.stats.intervals import Estimate
from fairdesk.engine.stats.judgements import Disparity, compare_withdrawals, with_findings
from fairdesk.engine.stats.means import Moments, mean_gap, moments_by
from fairdesk.engine.stats.metrics import withdrawal_gap
from fairdesk.engine.stats.prices import amounts_lent, loans_of
from fairdesk.engine.stats.sizes import FEWEST_TO_JUDGE, too_few_to_show
from fairdesk.engine.stats.stage_models import FEWEST_A_SIDE
from fairdesk.engine.stats.stages import Sample, Stage, Stages
from fairdesk.engine.study.schema import Metric

MOST_EXTRA_BLANKS = 0.25


@dataclass(frozen=True)
class KnownGaps:
    """Gaps after controls that need no rows: those found in the parts of a large file, or none, for a `reason`."""

    stages: Stages
    gaps: dict[tuple[Place, tuple[str, str]], Estimate] = field(default_factory=dict)
    reason: Message | None = None

    def gap(self, stage: str, attribute: str, group: str, segment: str | None) -> Estimate:
        absent = Estimate(reason=self.reason or say("reason.few_in_sample", group=group, fewest=FEWEST_A_SIDE))
        return self.gaps.get(((stage, segment), (attribute, group)), absent)


AdjustedGaps = Examination | KnownGaps


def samples_of(stages: Iterable[Stage], portfolio: Portfolio, approval: Floats | None) -> Iterator[Sample]:
    """The samples of the stages that these rows show. `approval` is None where they hold no decision."""
    for stage in stages:
        if stage.rows != "applications":
            yield from [Sample.of(stage, portfolio, approval)] if stage.column or approval is not None else []
        elif portfolio.applications and portfolio.applications.withdrawn.any():
            controls = _known_by_then(portfolio.applications, stage.controls)
            yield Sample.of(replace(stage, controls=controls), portfolio.applications.portfolio, None)


def _known_by_then(applications: Applications, controls: Iterable[str]) -> tuple[str, ...]:
    """A control that withdrawn files lack, such as a score that was never pulled, would explain any gap."""
    table, side = applications.portfolio.table, np.where(applications.withdrawn, BAD, GOOD)

    def precedes(name: str) -> bool:
        column = table.column(name)
        sides = ValueCounts.of(column, side)
        extra_blanks = sides.share(BAD, sides.only(0)) - sides.share(GOOD, sides.only(0))
        return not column.is_empty().all() and extra_blanks < MOST_EXTRA_BLANKS and not follows_decision(sides, column)

    return tuple(filter(precedes, controls))


def with_withdrawals(audits: Iterable[Audit], applications: Applications, threshold: float | None) -> list[Audit]:
    """The audits of the lender's own decisions, with each group's withdrawn files and their gap."""
    portfolio = applications.portfolio
    shares = by_cell(portfolio, lambda x: shares_by(x, portfolio.weight * applications.withdrawn, portfolio.weight))

    def audited(audit: Audit) -> Audit:
        own = {group: shares[audit.attribute, audit.segment, group] for group in audit.counts}
        return replace(audit, withdrawn=own).adding(compare_withdrawals(own, audit.reference, threshold))

    return list(map(audited, audits))


def with_loans(audits: Iterable[Audit], portfolio: Portfolio, priced: Flags) -> list[Audit]:
    amounts = amounts_lent(portfolio, portfolio.weight * priced)
    sums = by_cell(portfolio, lambda groups: zip(*(groups.sums(each).tolist() for each in amounts), strict=True))
    return [
        replace(audit, loans={group: loans_of(*sums[audit.attribute, audit.segment, group]) for group in audit.counts})
        for audit in audits
    ]


def with_adjusted_gaps(audits: Iterable[Audit], gaps: AdjustedGaps, thresholds: Mapping[Metric, float]) -> list[Audit]:
    """The audits with these gaps after controls, in place of any others. A stage with no control has none."""

    def estimate(audit: Audit, stage: Stage, group: str) -> Estimate:
        raw = found.estimate if (found := audit.disparity(group, stage.raw)) else Estimate()
        # An estimated group that has no raw gap has none after controls.
        if (audit.counts[group].products or stage.is_test) and raw.value is None and raw.reason:
            return Estimate(reason=raw.reason)
        return gaps.gap(stage.name, audit.attribute, group, audit.segment)

    def disparities(audit: Audit) -> Iterator[Disparity]:
        replaced = {stage.adjusted for stage in gaps.stages.values()}
        yield from (each for each in audit.disparities if each.metric not in replaced)
        for stage in (stage for stage in gaps.stages.values() if stage.controls):
            estimates = {group: estimate(audit, stage, group) for group in audit.compared}
            of_raw = thresholds.get(stage.raw) if stage.rows == "applications" else None
            threshold = thresholds.get(stage.adjusted, of_raw)
            yield from with_findings(stage.adjusted, estimates, threshold, audit.at(stage), audit.reference)

    return [replace(audit, disparities=tuple(disparities(audit))) for audit in audits]


def with_regressions(
    audits: Iterable[Audit], examination: Examination, thresholds: Mapping[Metric, float]
) -> list[Audit]:
    """The audits with each group's odds ratio or, where the stage is a number, its coefficient."""

    def disparities(audit: Audit) -> Iterator[Disparity]:
        for stage in (each for each in examination.regressed.values() if not each.is_test):
            terms = examination.regressions(stage.name, audit.segment)[audit.attribute].coefficients
            estimates = {x.group: x.odds_ratio if stage.is_binary else x.estimate for x in terms if x.group is not None}
            assert stage.regression
            threshold = thresholds.get(stage.regression)
            yield from with_findings(stage.regression, estimates, threshold, audit.counts, audit.reference)

    return [audit.adding(disparities(audit)) for audit in audits]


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
            audits[place] = audit.adding(found)
    return audits


def _raw_gap(stage: Stage, moments: Mapping[str, Moments], names: tuple[str, str]) -> Estimate:
    for name in names:
        if reason := why_no_mean(moments[name], name, "reason.no_value"):
            return Estimate(reason=reason)
    group, reference = (moments[name] for name in names)
    if not stage.is_binary:
        return mean_gap(group, reference)
    shares = [Share(round(each.mean * each.size, 9), each.size, each.products) for each in (group, reference)]
    return withdrawal_gap(shares[0], shares[1], names)


def why_no_mean(moments: Moments, group: str, if_empty: str) -> Message | None:
    """Why a group's mean cannot be compared. `if_empty` is the key of the reason where nobody in it has a value."""
    if not moments.size:
        return say(if_empty, group=group)
    return moments.why_not(group) or (too_few_to_show(group) if moments.size < FEWEST_TO_JUDGE else None)
