"""Audits any number of policies on one set of rows."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache
from itertools import product

import numpy as np

from fairdesk.engine.audit.examined_gaps import why_no_mean, with_loans, with_withdrawals
from fairdesk.engine.audit.results import Audit, Slice
from fairdesk.engine.base import say
from fairdesk.engine.policies.models.applicants import Applicants
from fairdesk.engine.policies.rule import Policy, Rule
from fairdesk.engine.portfolio.banding import band_codes, band_tops
from fairdesk.engine.portfolio.grouping import Grouping
from fairdesk.engine.portfolio.membership import Declared, Membership
from fairdesk.engine.portfolio.portfolio import Portfolio
from fairdesk.engine.portfolio.unknown_outcomes import CENTRAL, HIGH, LOW
from fairdesk.engine.reading.table import Floats
from fairdesk.engine.stats.counts import Counts, Share, Tally, shares_by
from fairdesk.engine.stats.intervals import Estimate, mover
from fairdesk.engine.stats.judgements import Disparity, compare_groups, with_findings
from fairdesk.engine.stats.means import Moments, mean_gap, moments_by, standardised_gap
from fairdesk.engine.study.schema import Metric

SLICES = 24
_MEAN_OF = {"smd": "score", "price_gap": "price"}


@dataclass(frozen=True, eq=False)
class Breakdown:
    """An attribute's groups within each of `segments`, where None is all the segments together."""

    grouping: Grouping
    segments: tuple[str | None, ...]
    membership: Membership


@dataclass(frozen=True, eq=False)
class Slicing:
    """A numeric attribute cut into narrow bands, and then one more for the rows that are in none."""

    membership: Membership
    bounds: list[tuple[float, float, float]]


class Auditor:
    def __init__(
        self,
        rows: str,
        portfolio: Portfolio,
        applicants: Applicants,
        thresholds: Mapping[Metric, float],
        for_others: Mapping[Metric, float] | None = None,
    ) -> None:
        """`for_others` are the thresholds of any policy but the lender's own, where they differ."""
        self._for_others = thresholds if for_others is None else for_others
        self.rows, self.portfolio, self.applicants, self._thresholds = rows, portfolio, applicants, thresholds
        groupings = portfolio.attributes
        self.hides_errors = False
        """Whether no policy's error rates can be measured, since only the loans that were booked have an outcome."""
        self.breakdowns = [Breakdown(x, *each) for name, x in groupings.items() for each in portfolio.breakdowns(name)]
        self.bands = {name: found for name, each in groupings.items() if (found := _bands(each, portfolio))}
        self.memberships = [each.membership for each in self.breakdowns]
        self.memberships += [each.membership for each in self.bands.values()]
        self._tallies = {each: Tally(portfolio, each) for each in self.memberships}

    def audit(self, policy: Policy, price: Floats | None = None) -> list[Audit]:
        """`price` is what each applicant was quoted, under the lender's own policy."""
        approval, audits = policy.rule.approval(self.applicants), []
        for breakdown in self.breakdowns:
            for audit in self.from_counts(policy, breakdown, self._tallies[breakdown.membership].count(approval)):
                if audit.segment is None and (bands := self.bands.get(audit.attribute)):
                    along = slices(policy.rule, bands, self._tallies[bands.membership].count(approval))
                    audit = replace(audit, along=along)
                audits.append(audit)
        if (score := policy.rule.score) is not None:
            audits = self._with_mean(
                audits, "smd", score.values(self.applicants) * (1 if score.higher_is_better else -1)
            )
        if price is not None:
            paid = np.where(approval > 0, price, np.nan)
            audits = with_loans(self._with_mean(audits, "price_gap", paid), self.portfolio, ~np.isnan(paid))
        if policy.setting is None and self.portfolio.unknown:
            audits = [x if x.segment is not None else x.adding(self._estimated_eod(x, approval)) for x in audits]
        if policy.name == "existing" and (applications := self.portfolio.applications):
            return with_withdrawals(audits, applications, self._thresholds.get("withdrawal_gap"))
        return audits

    def overall(self, policy: Policy, approval: Floats) -> list[Audit]:
        """Each attribute's audit in all the segments together, with only the metrics that come from counts."""
        whole = (each for each in self.breakdowns if each.segments == (None,))
        return [self.from_counts(policy, x, self._tallies[x.membership].count(approval))[0] for x in whole]

    def from_counts(self, policy: Policy, breakdown: Breakdown, counts: list[Counts]) -> list[Audit]:
        """Each segment's audit, with only the metrics that come from counts."""
        grouping, width, audits = breakdown.grouping, len(breakdown.grouping.names), []
        thresholds = self._thresholds if policy.name == "existing" else self._for_others
        for place, segment in enumerate(breakdown.segments):
            own = policy.rule.mark_unseen(counts[place * width : (place + 1) * width])
            own = [replace(each, unseen=each.unseen or "outcomes") for each in own] if self.hides_errors else own
            groups = dict(zip(grouping.names, own, strict=True))
            disparities = tuple(compare_groups(groups, grouping.reference, thresholds))
            audit = Audit(policy.name, self.rows, segment, grouping.name, grouping.reference, groups, disparities)
            audits.append(replace(audit, price_unit=self.portfolio.price_unit, not_judged=grouping.rule.not_judged))
        return audits

    def _estimated_eod(self, audit: Audit, approval: Floats) -> list[Disparity]:
        """The gap in approvals among those who would repay, with each loan that has no outcome at its estimate."""
        membership = self.portfolio.attributes[audit.attribute].membership

        @cache
        def shares(end: int) -> dict[str, Share]:
            good = self.portfolio.weight * np.nan_to_num(1 - self.portfolio.at_odds(end).defaults)
            return dict(zip(audit.counts, shares_by(membership, good * approval, good), strict=True))

        def estimate(group: str) -> Estimate:
            for name, end in product((group, audit.reference), (LOW, CENTRAL, HIGH)):
                if not (share := shares(end)[name]).is_measurable:
                    return Estimate(reason=share.why_not(name) or say("reason.no_good", group=name))
            ends = [mover([(1.0, shares(x)[audit.reference]), (-1.0, shares(x)[group])]) for x in (CENTRAL, LOW, HIGH)]
            return Estimate(ends[0][0], min(each[1] for each in ends), max(each[2] for each in ends))

        estimates = {group: estimate(group) for group in audit.compared}
        threshold = self._thresholds.get("eod_estimated")
        return with_findings("eod_estimated", estimates, threshold, audit.counts, audit.reference)

    def _with_mean(self, audits: list[Audit], metric: Metric, values: Floats) -> list[Audit]:
        """The audits, which are in the order of `breakdowns`, with the gaps in the mean score or price."""
        weight, spread = self.portfolio.weight, self.portfolio.spreads.get(_MEAN_OF[metric])
        moments = (each for x in self.breakdowns for each in moments_by(values, weight, x.membership, spread))

        def gaps(audit: Audit) -> list[Disparity]:
            own = {group: next(moments) for group in audit.counts}
            estimates = {x: mean_estimate(metric, own, audit.counts, (x, audit.reference)) for x in audit.compared}
            return with_findings(metric, estimates, self._thresholds.get(metric), audit.counts, audit.reference)

        return [audit.adding(gaps(audit)) for audit in audits]


def slices(rule: Rule, bands: Slicing, counts: list[Counts]) -> tuple[Slice, ...]:
    return tuple(Slice(*bounds, each) for bounds, each in zip(bands.bounds, rule.mark_unseen(counts), strict=False))


def mean_estimate(
    metric: Metric, moments: Mapping[str, Moments], counts: Mapping[str, Counts], names: tuple[str, str]
) -> Estimate:
    """`names` are those of the group and the reference."""
    for name in names:
        if_empty = f"reason.no_{_MEAN_OF[metric]}" if counts[name].applicants else "reason.absent"
        if reason := why_no_mean(moments[name], name, if_empty):
            return Estimate(reason=reason)
    group, reference = (moments[name] for name in names)
    return standardised_gap(reference, group) if metric == "smd" else mean_gap(group, reference)


def _bands(grouping: Grouping, portfolio: Portfolio) -> Slicing | None:
    rule = grouping.rule
    has_bands = any(isinstance(each, str) for each in rule.groups.values())
    if rule.type != "number" or not rule.column or rule.estimation or not has_bands:
        return None
    column = portfolio.table.column(rule.column)
    if column.spread is not None:
        return None
    values = np.where(rule.is_unknown(column), np.nan, column.floats)
    tops = band_tops(values, portfolio.weight, SLICES)
    if len(tops) < 3:
        return None
    codes = band_codes(values, tops).astype(np.int8)
    lows = np.full(len(tops) + 1, np.inf)
    np.fmin.at(lows, codes, values)
    sizes, sums = (np.bincount(codes, portfolio.weight * each)[: len(tops)] for each in (1.0, np.nan_to_num(values)))
    bounds = zip(lows[:-1].tolist(), tops.tolist(), (sums / sizes).tolist(), strict=True)
    return Slicing(Declared(codes, len(lows)), list(bounds))
