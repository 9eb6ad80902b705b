"""Adds to a policy's audits the metrics that need the controls, and so the rows."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Protocol

from fairdesk.engine.audit.withdrawals import withdrawal_sample
from fairdesk.engine.data.portfolio import Portfolio
from fairdesk.engine.data.table import Floats
from fairdesk.engine.examination.examination import Examination, samples_of
from fairdesk.engine.examination.regression_results import Regression
from fairdesk.engine.examination.sample import ADJUSTED, RAW, Target
from fairdesk.engine.i18n import Message
from fairdesk.engine.measure.findings import Disparity, files_behind, with_findings
from fairdesk.engine.measure.intervals import Estimate
from fairdesk.engine.results import Audit
from fairdesk.engine.study import Study
from fairdesk.engine.study.schema import Metric

Controls = Mapping[Target, tuple[str, ...]]
REGRESSION: dict[Target, Metric] = {"denial": "denial_odds_ratio", "price": "regression_price_gap"}


class AdjustedGaps(Protocol):
    """Where the gaps after controls come from: an `Examination`, or the parts of a large file."""

    @property
    def controls(self) -> Controls:
        """Those of each stage that the file shows."""

    def gap(self, target: Target, attribute: str, group: str, segment: str | None) -> Estimate: ...


@dataclass(frozen=True)
class Unmeasured:
    """Gaps after controls that are all absent, for one reason."""

    controls: Controls
    reason: Message

    def gap(self, target: Target, attribute: str, group: str, segment: str | None) -> Estimate:
        return Estimate(reason=self.reason)


def own_examination(
    study: Study,
    portfolio: Portfolio,
    approval: Floats | None,
    price: Floats | None,
    controls: Controls,
    check: Callable[[], None],
) -> Examination:
    """Of the lender's own withdrawals, decisions and prices."""
    samples = samples_of(portfolio, approval, price, controls)
    if withdrawals := withdrawal_sample(portfolio.applications, controls["denial"]):
        samples = {"withdrawal": withdrawals, **samples}
    return Examination(study, samples, check)


def with_adjusted_gaps(audits: Iterable[Audit], gaps: AdjustedGaps, thresholds: Mapping[Metric, float]) -> list[Audit]:
    """In place of any that the audits have. A stage with no control has no gap after controls."""

    def disparities(audit: Audit) -> Iterator[Disparity]:
        yield from (each for each in audit.disparities if each.metric not in ADJUSTED.values())
        for target in (target for target, controls in gaps.controls.items() if controls):
            estimates = {
                group: Estimate(reason=reason) if reason else gaps.gap(target, audit.attribute, group, audit.segment)
                for group in _others(audit)
                for reason in [_why_no_raw_gap(audit, group, target)]
            }
            metric, counts = ADJUSTED[target], audit.counts
            threshold = thresholds.get(metric)
            if target == "withdrawal":
                threshold = threshold or thresholds.get("withdrawal_gap")
                counts = files_behind(audit.withdrawn)
            yield from with_findings(metric, estimates, threshold, counts, audit.reference)

    return [replace(audit, disparities=tuple(disparities(audit))) for audit in audits]


def with_regressions(
    audits: Iterable[Audit], examination: Examination, thresholds: Mapping[Metric, float]
) -> list[Audit]:
    """With each group's odds ratio of denial, and its coefficient in the regression of price."""

    def disparities(audit: Audit) -> Iterator[Disparity]:
        yield from audit.disparities
        for target, metric in REGRESSION.items():
            if examination.controls.get(target):
                regression = examination.regressions(target, audit.segment)[audit.attribute]
                estimates = {group: _of_group(regression, group) for group in _others(audit)}
                yield from with_findings(metric, estimates, thresholds.get(metric), audit.counts, audit.reference)

    return [replace(audit, disparities=tuple(disparities(audit))) for audit in audits]


def _why_no_raw_gap(audit: Audit, group: str, target: Target) -> Message | None:
    """An estimated group that has no raw gap has none after controls."""
    raw = audit.disparity(group, RAW[target])
    return raw.estimate.reason if audit.counts[group].products and raw and raw.estimate.value is None else None


def _others(audit: Audit) -> list[str]:
    return [group for group in audit.counts if group != audit.reference]


def _of_group(regression: Regression, group: str) -> Estimate:
    term = regression.of_group(group)
    assert term
    return term.odds_ratio if regression.target == "denial" else term.estimate
