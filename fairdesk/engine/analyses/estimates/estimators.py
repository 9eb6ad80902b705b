"""An estimated attribute's gaps by the corrected estimator, and by the three usual ones that an examiner may run."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from fairdesk.engine.analyses.analysis import Analysis, gap_values, whose
from fairdesk.engine.audit.auditor import Auditor, mean_estimate
from fairdesk.engine.audit.results import ALL, Results
from fairdesk.engine.audit.rows import StudyRows
from fairdesk.engine.base import Translator, say
from fairdesk.engine.exhibits.exhibit import Exhibit, Focus, ForestPlot, Printed
from fairdesk.engine.exhibits.gap_units import GapUnit, stage_title
from fairdesk.engine.exhibits.phrases import Headline, joined, policy_title
from fairdesk.engine.exhibits.sheet import ResultTable, cells
from fairdesk.engine.exhibits.view import Entry, View, headings
from fairdesk.engine.policies.records import list_of_records
from fairdesk.engine.policies.rule import Policy
from fairdesk.engine.portfolio.grouping import ESTIMATORS, Grouping
from fairdesk.engine.portfolio.membership import Membership
from fairdesk.engine.reading.table import Floats
from fairdesk.engine.stats.counts import Tally
from fairdesk.engine.stats.intervals import Estimate
from fairdesk.engine.stats.means import moments_by
from fairdesk.engine.stats.metrics import RATES, measure, widened
from fairdesk.engine.stats.stages import DENIAL, Stage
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
        sides = counts[group], counts[reference]
        yield (group, metric), widened(metric, measure(metric, *sides, (group, reference)), *sides)
    if price is not None:
        paid = np.where(approval > 0, price, np.nan)
        found = moments_by(paid, portfolio.weight, membership, portfolio.spreads.get("price"))
        moments = dict(zip(grouping.names, found, strict=False))
        for group in others:
            gap = mean_estimate("price_gap", moments, counts, (group, reference))
            yield (group, "price_gap"), widened("price_gap", gap, counts[group], counts[reference])


class EstimateAnalysis(Analysis[tuple[GapEstimates, ...]]):
    """The estimators side by side, for the baselines and each chosen policy, over all the segments together."""

    name, page, section, empty = "estimates", "disparities", "estimation", ()
    on_pooled_rows = True
    hidden_if_empty = True
    stored = list_of_records(GapEstimates, "policy rows attribute group metric by_estimator")

    def compute(self, rows: StudyRows) -> tuple[GapEstimates, ...]:
        found = []
        groupings = ((x, each) for x in rows.auditors.values() for each in x.portfolio.attributes.values())
        for auditor, grouping in (pair for pair in groupings if pair[1].rule.is_estimated):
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
        heading = "policy rows attribute group reference metric estimator value low high note"
        yield ResultTable(self.name, heading, lines)

    def exhibits(self, results: Results, focus: Focus, translator: Translator) -> Iterator[Exhibit]:
        """An exhibit for each stage, of that policy if it was estimated in every way, or else the audited one."""
        measured = {each.metric for each in self.of(results) if each.corrected.value is not None}
        stages = [stage for stage in results.stages.values() if stage.raw in measured] or [DENIAL]
        for stage in stages if self.of(results) else ():
            own = [x for x in self.of(results) if (x.attribute, x.metric) == (focus.attribute, stage.raw)]
            policy = focus.policy if any(each.policy == focus.policy for each in own) else results.audited.name
            shown, unit = [x for x in own if x.policy == policy and x.group != UNKNOWN], GapUnit.of(stage)
            lines = [(Entry(x.group), *(unit.entry(x.by_estimator[name]) for name in ESTIMATORS)) for x in shown]
            otherwise = joined([say("after_controls.no_gap"), *(each.corrected.reason for each in shown)])
            yield Exhibit(
                View(("heading.group", *_HEADINGS), list(lines)),
                list(_sentences(results, shown, stage, focus)),
                otherwise if own else say("estimates.declared", attribute=focus.attribute),
                _plot(results, [each for each in shown if each.corrected.value is not None], stage, translator),
                joined([say("after_controls.in_units", unit=unit.axis), say("estimates.method")]) if shown else None,
                stage.name,
                introduction=say("estimates.method"),
                terms=_HEADINGS,
                printed=Printed(say("estimates.table", stage=stage_title(stage.name), unit=unit.axis)),
            )


def _sentences(results: Results, shown: list[GapEstimates], stage: Stage, focus: Focus) -> Iterator[Headline]:
    unit, measured = GapUnit.of(stage), [gap for gap in shown if gap.corrected.low is not None]
    if lead := max(measured, key=lambda gap: gap.corrected.low or 0, default=None):
        others = {name: unit.bare(lead.by_estimator[name].value) for name in ESTIMATORS[1:]}
        values = gap_values(results, stage.name, focus.attribute, lead.group, lead.corrected)
        message = say("estimates.differ", stage=stage_title(stage.name), **values, **others)
        yield Headline(joined([whose(results, lead.policy, focus), message]) or message)


def _plot(results: Results, shown: list[GapEstimates], stage: Stage, translator: Translator) -> ForestPlot | None:
    if not shown:
        return None
    unit = GapUnit.of(stage)
    title = translator.tr(
        '{stage}: the gap from "{reference}" by four estimators: {policy}',
        stage=stage_title(stage.name),
        reference=results.attributes[shown[0].attribute].reference,
        policy=policy_title(results.candidates[shown[0].policy].policy),
    )
    series = {
        translator.render(say(heading)): [unit.scaled(each.by_estimator[name]) for each in shown]
        for name, heading in zip(ESTIMATORS, _HEADINGS, strict=True)
    }
    return ForestPlot(title, translator.render(unit.axis), [each.group for each in shown], series, main=0)
