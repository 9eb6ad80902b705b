"""An estimated attribute's gaps by the corrected estimator, and by the three usual ones that an examiner may run."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from fairdesk.engine.analyses.analysis import Analysis, figure_kind, whose
from fairdesk.engine.analyses.gap_units import GapUnit
from fairdesk.engine.audit.auditor import Auditor, mean_estimate, price_gap
from fairdesk.engine.audit.rows import StudyRows
from fairdesk.engine.data.grouping import ESTIMATORS, Grouping
from fairdesk.engine.data.membership import Membership
from fairdesk.engine.data.table import Floats
from fairdesk.engine.display.document import Block
from fairdesk.engine.display.focus import Focus
from fairdesk.engine.display.phrases import Headline, joined, policy_title
from fairdesk.engine.display.plot import ForestPlot
from fairdesk.engine.display.sheet import ResultTable, cells
from fairdesk.engine.display.view import Entry, View, headings
from fairdesk.engine.display.writer import Writer
from fairdesk.engine.examination.sample import RAW, Target
from fairdesk.engine.i18n import Message, Translator, say
from fairdesk.engine.measure.counts import Tally
from fairdesk.engine.measure.intervals import Estimate
from fairdesk.engine.measure.means import moments_by
from fairdesk.engine.measure.metrics import RATES, measure
from fairdesk.engine.policy.policy import Policy
from fairdesk.engine.results import ALL, Results
from fairdesk.engine.storage import schema as s
from fairdesk.engine.storage.records import ESTIMATE
from fairdesk.engine.study.cells import UNKNOWN
from fairdesk.engine.study.schema import Metric

_HEADINGS = headings("corrected weighted threshold_estimator linear")


@dataclass(frozen=True)
class GapEstimates:
    """One gap, by each of `ESTIMATORS`."""

    policy: str
    rows: str
    attribute: str
    group: str
    metric: Metric
    by_estimator: dict[str, Estimate]

    @property
    def corrected(self) -> Estimate:
        return self.by_estimator["corrected"]


def _gaps(
    auditor: Auditor, grouping: Grouping, membership: Membership, policy: Policy, price: Floats | None
) -> Iterator[tuple[tuple[str, Metric], Estimate]]:
    portfolio, reference, approval = auditor.portfolio, grouping.reference, policy.rule.approval(auditor.applicants)
    counted = Tally(portfolio, membership).count(approval)[: len(grouping.names)]
    counts = dict(zip(grouping.names, policy.rule.mark_unseen(counted), strict=True))
    others = [group for group in grouping.names if group != reference]
    for group, metric in ((group, metric) for group in others for metric in RATES):
        yield (group, metric), measure(metric, counts[group], counts[reference], (group, reference))
    if price is not None:
        paid = np.where(approval > 0, price, np.nan)
        found = moments_by(paid, portfolio.weight, membership, portfolio.spreads.get("price"))
        moments = dict(zip(grouping.names, found, strict=False))
        for group in others:
            yield (group, "price_gap"), mean_estimate(price_gap, moments, counts, (group, reference), "reason.no_price")


class EstimateAnalysis(Analysis[tuple[GapEstimates, ...]]):
    """For the baselines and each chosen policy, over all the segments together."""

    name, page, section, empty = "estimates", "disparities", "estimation", ()
    on_pooled_rows, in_summary = True, False
    stored = s.list_of(
        s.record(GapEstimates, **s.each(s.TEXT, "policy rows attribute group metric"), by_estimator=s.map_of(ESTIMATE))
    )

    def compute(self, rows: StudyRows) -> tuple[GapEstimates, ...]:
        found = []
        for auditor, grouping in (
            (x, each) for x in rows.auditors.values() for each in x.portfolio.attributes.values()
        ):
            if not grouping.rule.is_estimated:
                continue
            memberships = grouping.by_estimator(auditor.portfolio.weight)
            for policy in (*rows.baselines.values(), *rows.chosen):
                rows.context.progress.check()
                if auditor is (rows.auditors[ALL] if (own := policy.name == "existing") else rows.reported):
                    price = rows.price(auditor) if own else None
                    gaps = {name: dict(_gaps(auditor, grouping, x, policy, price)) for name, x in memberships.items()}
                    found += [
                        GapEstimates(policy.name, auditor.rows, grouping.name, *key, {x: gaps[x][key] for x in gaps})
                        for key in gaps["corrected"]
                    ]
        return tuple(found)

    def tables(self, results: Results) -> Iterator[ResultTable]:
        lines = (
            cells(each, "policy rows attribute group metric")
            | cells(estimate, "value low high")
            | {"reference": results.attributes[each.attribute].reference, "estimator": name, "note": estimate.reason}
            for each in self.of(results)
            for name, estimate in each.by_estimator.items()
        )
        yield ResultTable(
            self.name, "policy rows attribute group reference metric estimator value low high note", lines
        )

    def title(self, translator: Translator) -> str:
        return translator.tr("Four estimators")

    def has_tab(self, results: Results) -> bool:
        return bool(self.of(results))

    def targets(self, results: Results) -> tuple[Target, ...]:
        measured = {each.metric for each in self.of(results) if each.corrected.value is not None}
        stages: tuple[Target, ...] = ("denial", "price")
        return tuple(target for target in stages if RAW[target] in measured)

    def _shown(self, results: Results, focus: Focus) -> tuple[GapUnit, list[GapEstimates]]:
        """That policy's gaps if they were estimated in every way, or else the audited policy's."""
        target = self.target(results, focus) or "denial"
        own = [x for x in self.of(results) if (x.attribute, x.metric) == (focus.attribute, RAW[target])]
        policy = focus.policy if any(each.policy == focus.policy for each in own) else results.audited.name
        return GapUnit.of(results, target), [each for each in own if each.policy == policy and each.group != UNKNOWN]

    def findings(self, results: Results, focus: Focus) -> Iterator[Headline]:
        for each in [focus] if focus.target else self.each_target(results, focus):
            unit, shown = self._shown(results, each)
            measured = [gap for gap in shown if gap.corrected.low is not None]
            if lead := max(measured, key=lambda gap: gap.corrected.low or 0, default=None):
                message = say(
                    "estimates.differ",
                    stage=say(f"stage.{self.target(results, each)}"),
                    group=lead.group,
                    reference=results.attributes[focus.attribute].reference,
                    gap=unit.words(lead.corrected.value),
                    low=unit.bare(lead.corrected.low),
                    high=unit.bare(lead.corrected.high),
                    **{name: unit.bare(lead.by_estimator[name].value) for name in ESTIMATORS[1:]},
                )
                yield Headline(joined([whose(results, lead.policy, focus), message]) or message)

    def why_none(self, results: Results, focus: Focus, translator: Translator) -> str:
        if not results.attributes[focus.attribute].estimated:
            return translator.render(say("estimates.declared", attribute=focus.attribute))
        reasons = (each.corrected.reason for each in self._shown(results, focus)[1])
        return translator.format_field(joined([say("after_controls.no_gap"), *reasons]), "")

    def view(self, results: Results, focus: Focus) -> View:
        unit, shown = self._shown(results, focus)
        lines = [(Entry(each.group), *(unit.entry(each.by_estimator[name]) for name in ESTIMATORS)) for each in shown]
        return View(("heading.group", *_HEADINGS), list(lines))

    def remark(self, results: Results, focus: Focus) -> Message | None:
        unit, shown = self._shown(results, focus)
        return joined([say("after_controls.in_units", unit=unit.axis), say("estimates.method")]) if shown else None

    def plot(self, results: Results, focus: Focus, translator: Translator) -> ForestPlot | None:
        unit, shown = self._shown(results, focus)
        if not (shown := [each for each in shown if each.corrected.value is not None]):
            return None
        title = translator.tr(
            '{stage}: the gap from "{reference}" by four estimators: {policy}',
            stage=say(f"stage.{self.target(results, focus)}"),
            reference=results.attributes[focus.attribute].reference,
            policy=policy_title(results.candidates[shown[0].policy].policy),
        )
        series = {
            translator.render(say(heading)): [unit.scaled(each.by_estimator[name]) for each in shown]
            for name, heading in zip(ESTIMATORS, _HEADINGS, strict=True)
        }
        return ForestPlot(title, translator.render(unit.axis), [each.group for each in shown], series, main=0)

    def introduction(self, results: Results) -> Message | None:
        return say("estimates.method") if self.of(results) else None

    def terms(self, results: Results) -> list[str]:
        return list(_HEADINGS) if self.of(results) else []

    def blocks(self, writer: Writer, results: Results, focus: Focus) -> list[Block]:
        blocks: list[Block] = []
        for each in self.each_target(results, focus):
            unit, _ = self._shown(results, each)
            label = say("estimates.table", stage=say(f"stage.{each.target or 'denial'}"), unit=unit.axis)
            blocks += writer.figure(figure_kind(self.name, each), focus.attribute)
            blocks += writer.table(self.view(results, each), label)
        return blocks


ANALYSIS = EstimateAnalysis()
