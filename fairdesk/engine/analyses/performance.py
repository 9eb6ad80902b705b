"""A score's discrimination (AUC, Gini, KS) and calibration in each group."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from fairdesk.engine.analyses.analysis import Analysis, whose
from fairdesk.engine.audit.rows import StudyRows
from fairdesk.engine.data.banding import band_codes, band_tops
from fairdesk.engine.data.loan_fields import GOOD, NO_OUTCOME
from fairdesk.engine.data.membership import sums_within
from fairdesk.engine.data.portfolio import Portfolio
from fairdesk.engine.data.table import Floats
from fairdesk.engine.display.document import Block
from fairdesk.engine.display.focus import Focus
from fairdesk.engine.display.phrases import Headline, joined, policy_title
from fairdesk.engine.display.plot import RatePlot
from fairdesk.engine.display.sheet import ResultTable, cells, estimate_cells, with_limits
from fairdesk.engine.display.view import Entry, View, figure, headings, with_interval
from fairdesk.engine.display.writer import Writer
from fairdesk.engine.i18n import Message, Translator, say
from fairdesk.engine.measure.counts import Share
from fairdesk.engine.measure.cutoff_curve import cutoff_curves
from fairdesk.engine.measure.intervals import Estimate, rate_estimate
from fairdesk.engine.measure.ranking import auc_estimate
from fairdesk.engine.results import ALL, Groups, Results
from fairdesk.engine.storage import schema as s
from fairdesk.engine.storage.records import ESTIMATE
from fairdesk.engine.study.cells import UNKNOWN

CALIBRATION_BANDS = 10


@dataclass(frozen=True)
class ScoreBand:
    """A group's applicants in one decile of everyone's scores."""

    band: int
    applicants: float
    mean_score: float
    good_rate: Estimate


@dataclass(frozen=True)
class Performance:
    """Over the group's applicants who have both a score and an outcome."""

    policy: str
    rows: str
    attribute: str
    group: str
    good: float
    bad: float
    mean_score: float | None
    auc: Estimate
    ks: float | None
    calibration: tuple[ScoreBand, ...]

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
        sums = [
            sums_within(cells, portfolio.weight * values, size)[:, :-1]
            for values in (1.0, np.nan_to_num(scores), portfolio.outcome == GOOD)
        ]
        curves = cutoff_curves(portfolio, scores, higher_is_better, grouping.membership)
        for group, curve, sizes, scored, repaid in zip(grouping.names, curves, *sums, strict=True):
            goods, bads = curve.approved[:, 0], curve.approved[:, 1]
            good, bad = float(goods[-1]), float(bads[-1])
            if good and bad:
                area, ks = auc_estimate(np.diff(goods), np.diff(bads)), float(np.abs(goods / good - bads / bad).max())
            else:
                area, ks = Estimate(reason=say("reason.no_bad" if good else "reason.no_good", group=group)), None
            by_band = zip(sizes.tolist(), scored.tolist(), repaid.tolist(), strict=True)
            calibration = tuple(
                ScoreBand(band, whole, score / whole, rate_estimate(Share(part, whole)))
                for band, (whole, score, part) in enumerate(by_band, 1)
                if whole
            )
            mean = float(scored.sum() / sizes.sum()) if calibration else None
            found.append(Performance(policy, rows, attribute, group, good, bad, mean, area, ks, calibration))
    return found


_BAND = s.record(ScoreBand, band=s.WHOLE, applicants=s.NUMBER, mean_score=s.NUMBER, good_rate=ESTIMATE)


class PerformanceAnalysis(Analysis[tuple[Performance, ...]]):
    name, section, on_pooled_rows, empty = "performance", "performance", True, ()
    stored = s.list_of(
        s.record(
            Performance,
            **s.each(s.TEXT, "policy rows attribute group"),
            **s.each(s.NUMBER, "good bad"),
            **s.each(s.MAYBE_NUMBER, "mean_score ks"),
            auc=ESTIMATE,
            calibration=s.list_of(_BAND),
        )
    )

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
        """That policy's groups if its score was examined, or else the base policy's."""
        examined = dict.fromkeys(each.policy for each in self.of(results))
        scored = next((name for name in (policy, results.study.base, *examined) if name in examined), None)
        return [each for each in self.of(results) if (each.policy, each.attribute) == (scored, attribute)]

    def tables(self, results: Results) -> Iterator[ResultTable]:
        where, found = "policy rows attribute group", self.of(results)
        lines = (
            cells(each, f"{where} good bad mean_score gini ks")
            | estimate_cells("auc", each.auc)
            | {"note": each.auc.reason}
            for each in found
        )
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

    def title(self, translator: Translator) -> str:
        return translator.tr("The score in each group")

    def findings(self, results: Results, focus: Focus) -> Iterator[Headline]:
        areas = {
            each.group: each.auc.value
            for each in self._shown(results, focus.policy, focus.attribute)
            if each.group != UNKNOWN and each.auc.value is not None and min(each.good, each.bad) >= 30
        }
        if len(areas) > 1:
            worse, *_, better = sorted(areas, key=areas.__getitem__)
            values: dict[str, str | float] = {
                "worse": worse,
                "better": better,
                "low": areas[worse],
                "high": areas[better],
            }
            message = say("headline.performance", attribute=focus.attribute, **values)
            yield Headline(joined([self.remark(results, focus), message]) or message)

    def remark(self, results: Results, focus: Focus) -> Message | None:
        shown = self._shown(results, focus.policy, focus.attribute)
        return whose(results, shown[0].policy, focus) if shown else None

    def why_none(self, results: Results, focus: Focus, translator: Translator) -> str:
        tr = translator.tr
        if self.of(results):
            return tr("Too few applicants of each group repaid or defaulted to compare the score between them.")
        return tr("Judging a score needs both a score and an outcome, and this study lacks one of them.")

    def view(self, results: Results, focus: Focus) -> View:
        lines = [
            (
                Entry(each.group),
                *(figure("count", count) for count in (each.good, each.bad)),
                with_interval("ratio", each.auc),
                *(figure("ratio", value, each.auc.reason) for value in (each.gini, each.ks)),
            )
            for each in self._shown(results, focus.policy, focus.attribute)
        ]
        return View(headings("group good bad auc gini ks"), list(lines))

    def plot(self, results: Results, focus: Focus, translator: Translator) -> RatePlot | None:
        shown, tr = self._shown(results, focus.policy, focus.attribute), translator.tr
        if not any(each.calibration for each in shown):
            return None
        own = shown[0].policy == "existing"
        return RatePlot(
            tr("Does a score mean the same in each group? {policy}, on {rows}", **_source(results, shown[0])),
            tr("Mean score") if own else tr("Predicted chance of repayment"),
            tr("Really repaid"),
            {each.group: [(band.mean_score, band.good_rate) for band in each.calibration] for each in shown},
            None if own else tr("as predicted"),
            tr("Each point is one tenth of all scores, with its 95% interval."),
        )

    def figure_name(self, groups: Groups) -> str | None:
        return None if groups.crossed else "calibration"

    def introduction(self, results: Results) -> Message | None:
        shown = self._shown(results, results.audited.name, next(iter(results.attributes)))
        return say("report.performance_lead", **_source(results, shown[0])) if shown else None

    def terms(self, results: Results) -> list[str]:
        return list(headings("auc gini ks"))

    def blocks(self, writer: Writer, results: Results, focus: Focus) -> list[Block]:
        return [*writer.table(self.view(results, focus)), *writer.figure("calibration", focus.attribute)]


def _source(results: Results, found: Performance) -> dict[str, Message | str]:
    return {"policy": policy_title(results.candidates[found.policy].policy), "rows": say(f"rows.{found.rows}")}


ANALYSIS = PerformanceAnalysis()
