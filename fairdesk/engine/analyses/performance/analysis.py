"""A score's discrimination (AUC, Gini, KS) and calibration in each group."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from fairdesk.engine.analyses.analysis import Analysis, whose
from fairdesk.engine.audit.results import ALL, Results
from fairdesk.engine.audit.rows import StudyRows
from fairdesk.engine.base import Message, Translator, Value, say
from fairdesk.engine.base import storage as s
from fairdesk.engine.exhibits.exhibit import Exhibit, Focus, Printed, RatePlot
from fairdesk.engine.exhibits.phrases import Headline, joined, policy_title
from fairdesk.engine.exhibits.sheet import ResultTable, cells, estimate_cells, with_limits
from fairdesk.engine.exhibits.view import Entry, View, figure, headings, with_interval
from fairdesk.engine.policies.records import list_of_records
from fairdesk.engine.portfolio.banding import band_codes, band_tops
from fairdesk.engine.portfolio.loan_fields import GOOD, NO_OUTCOME
from fairdesk.engine.portfolio.membership import sums_within
from fairdesk.engine.portfolio.portfolio import Portfolio
from fairdesk.engine.reading.table import Floats
from fairdesk.engine.stats.auc import auc_estimate
from fairdesk.engine.stats.counts import Counts, shares_by
from fairdesk.engine.stats.cutoff_curve import cutoff_curves
from fairdesk.engine.stats.intervals import Estimate, rate_estimate
from fairdesk.engine.stats.sizes import FEWEST_TO_JUDGE
from fairdesk.engine.study.cells import UNKNOWN

CALIBRATION_BANDS = 10
WIDEST_RANKED = 0.1
"""An estimated group whose AUC has a wider interval is not named as the best or the worst."""


@dataclass(frozen=True)
class ScoreBand:
    """A group's applicants in one decile of everyone's scores."""

    band: int
    applicants: float
    mean_score: float
    good_rate: Estimate


@dataclass(frozen=True)
class Performance:
    """How well a score ranks one group's applicants, among those who have both a score and an outcome."""

    policy: str
    rows: str
    attribute: str
    group: str
    good: float | None
    bad: float | None
    mean_score: float | None
    auc: Estimate
    ks: float | None
    calibration: tuple[ScoreBand, ...]

    @property
    def sizes(self) -> tuple[float, float]:
        return self.good or 0.0, self.bad or 0.0

    @property
    def gini(self) -> float | None:
        return None if self.auc.value is None else 2 * self.auc.value - 1


def score_performance(
    policy: str, rows: str, portfolio: Portfolio, scores: Floats, higher_is_better: bool
) -> list[Performance]:
    scores = np.where(portfolio.outcome == NO_OUTCOME, np.nan, scores)
    if np.isnan(scores).all():
        return []
    tops = band_tops(scores, portfolio.weight, CALIBRATION_BANDS)
    bands, size = band_codes(scores, tops), len(tops) + 1
    found = []
    for attribute, grouping in portfolio.attributes.items():
        cells = grouping.membership.within(bands, size)
        sums = [sums_within(cells, portfolio.weight * values, size)[:, :-1] for values in (1.0, np.nan_to_num(scores))]
        repaid = shares_by(cells, portfolio.weight * (portfolio.outcome == GOOD), portfolio.weight)
        curves = cutoff_curves(portfolio, scores, higher_is_better, grouping.membership)
        for place, (group, curve, sizes, scored) in enumerate(zip(grouping.names, curves, *sums, strict=True)):
            goods, bads = curve.approved[:, 0], curve.approved[:, 1]
            good, bad = float(goods[-1]), float(bads[-1])
            counts = curve.counts(len(curve.scores))
            if reason := _why_not(counts, group):
                absent = Estimate(reason=reason)
                found.append(Performance(policy, rows, attribute, group, None, None, None, absent, None, ()))
                continue
            if counts.products and good and bad:
                # KS is the largest of many noisy distances, which signed weights would inflate.
                ranked = scores if higher_is_better else -scores
                area, ks = _estimated_auc(portfolio, ranked, grouping.weights(group), group), None
            elif good and bad:
                area, ks = auc_estimate(np.diff(goods), np.diff(bads)), float(np.abs(goods / good - bads / bad).max())
            else:
                area, ks = Estimate(reason=say("reason.no_bad" if good else "reason.no_good", group=group)), None
            by_band = zip(scored.tolist(), repaid[place :: len(curves)], strict=False)
            calibration = tuple(
                ScoreBand(band, share.whole, score / share.whole, rate_estimate(share))
                for band, (score, share) in enumerate(by_band, 1)
                if share.is_measurable and good + bad >= FEWEST_TO_JUDGE
            )
            mean = float(scored.sum() / sizes.sum()) if calibration else None
            found.append(Performance(policy, rows, attribute, group, good, bad, mean, area, ks, calibration))
    return found


def _why_not(counts: Counts, group: str) -> Message | None:
    """The reason why an estimated group's good or bad applicants cannot be told from the others', if any."""
    shares = filter(None, (counts.unchecked("tpr"), counts.unchecked("fpr")))
    return next(filter(None, (each.weighted.why_not(group) for each in shares if each.products and each.whole)), None)


def _estimated_auc(portfolio: Portfolio, scores: Floats, members: Floats, group: str) -> Estimate:
    rows = np.flatnonzero(~np.isnan(scores))
    steps, good = np.unique(-scores[rows], return_inverse=True)[1], portfolio.outcome[rows] == GOOD
    goods, bads, *squares = (
        np.bincount(steps, portfolio.weight[rows] * members[rows] ** power * side).astype(float)
        for power in (1, 2)
        for side in (good, ~good)
    )
    area = auc_estimate(goods, bads, squares)
    if area.low is None:
        return Estimate(reason=say("reason.out_of_range", group=group))
    return replace(area, reason=say("reason.no_ks"))


class PerformanceAnalysis(Analysis[tuple[Performance, ...]]):
    name, section, on_pooled_rows, empty = "performance", "performance", True, ()
    in_summary, figure, depends_on = True, "calibration", ("existing", "money")
    s.record(ScoreBand, "band applicants mean_score good_rate")
    stored = list_of_records(Performance, "policy rows attribute group good bad mean_score ks auc calibration")

    def compute(self, rows: StudyRows) -> tuple[Performance, ...]:
        found = []
        for name, policy in rows.baselines.items():
            auditor = rows.auditors[ALL] if name == "existing" else rows.reported
            if score := policy.rule.score:
                rows.context.progress.check()
                values = score.values(auditor.applicants)
                found += score_performance(name, auditor.rows, auditor.portfolio, values, score.higher_is_better)
        return tuple(found)

    def _shown(self, results: Results, policy: str, attribute: str) -> list[Performance]:
        """The groups' figures under that policy if its score was examined, or else under the base policy."""
        examined = dict.fromkeys(each.policy for each in self.of(results))
        scored = next((name for name in (policy, results.study.base, *examined) if name in examined), None)
        return [each for each in self.of(results) if (each.policy, each.attribute) == (scored, attribute)]

    def tables(self, results: Results) -> Iterator[ResultTable]:
        where, found = "policy rows attribute group", self.of(results)
        figures = f"{where} good bad mean_score gini ks"
        lines = (cells(each, figures) | estimate_cells("auc", each.auc) | {"note": each.auc.reason} for each in found)
        yield ResultTable("performance", f"{where} good bad mean_score {with_limits('auc')} gini ks note", lines)
        bands = (
            cells(each, where)
            | cells(band, "band mean_score")
            | {"n": band.applicants}
            | estimate_cells("good_rate", band.good_rate)
            for each in found
            for band in each.calibration
        )
        yield ResultTable("calibration", f"{where} band n mean_score {with_limits('good_rate')}", bands)

    def exhibits(self, results: Results, focus: Focus, translator: Translator) -> Iterator[Exhibit]:
        shown, groups = self._shown(results, focus.policy, focus.attribute), results.attributes[focus.attribute]
        remark = whose(results, shown[0].policy, focus) if shown else None
        areas = {
            each.group: each.auc.value
            for each in shown
            if each.group != UNKNOWN and each.auc.value is not None and min(each.sizes) >= 30
            if not groups.estimated or (each.auc.high or 1) - (each.auc.low or 0) < WIDEST_RANKED
        }
        sentences = []
        if len(areas) > 1:
            worse, *_, better = sorted(areas, key=areas.__getitem__)
            ends: dict[str, Value] = {"worse": worse, "better": better, "low": areas[worse], "high": areas[better]}
            message = say("headline.performance", attribute=focus.attribute, **ends)
            sentences = [Headline(joined([remark, message]) or message)]
        lines = [
            (
                Entry(each.group),
                *(figure("count", count) for count in (each.good, each.bad)),
                with_interval("ratio", each.auc),
                *(figure("ratio", value, each.auc.reason) for value in (each.gini, each.ks)),
            )
            for each in shown
        ]
        yield Exhibit(
            View(headings("group good bad auc gini ks"), list(lines)),
            sentences,
            say("performance.too_few" if self.of(results) else "performance.needs"),
            _plot(results, shown, translator) if any(each.calibration for each in shown) else None,
            remark,
            introduction=say("report.performance_lead", **_source(results, shown[0])) if shown else None,
            terms=headings("auc gini ks"),
            printed=Printed(plot=not groups.crossed),
        )


def _plot(results: Results, shown: list[Performance], translator: Translator) -> RatePlot:
    tr, own = translator.tr, shown[0].policy == "existing"
    return RatePlot(
        tr("Does a score mean the same in each group? {policy}, on {rows}", **_source(results, shown[0])),
        tr("Mean score") if own else tr("Predicted chance of repayment"),
        tr("Really repaid"),
        {each.group: [(band.mean_score, band.good_rate) for band in each.calibration] for each in shown},
        None if own else tr("as predicted"),
        tr("Each point is one tenth of all scores, with its 95% interval."),
    )


def _source(results: Results, found: Performance) -> dict[str, Message | str]:
    return {"policy": policy_title(results.candidates[found.policy].policy), "rows": say(f"rows.{found.rows}")}
