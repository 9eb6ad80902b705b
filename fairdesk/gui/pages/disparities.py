"""Is a group treated worse: rates, gaps, segments, the rates along the attribute, and overrides."""

from collections.abc import Iterable
from dataclasses import replace

from fairdesk.engine.analyses.registry import ANALYSES
from fairdesk.engine.audit.findings import Finding, in_order
from fairdesk.engine.audit.results import Audit, Results
from fairdesk.engine.base import say
from fairdesk.engine.exhibits.finding_words import in_full
from fairdesk.engine.exhibits.phrases import Headline, lacking_score, threshold_basis
from fairdesk.engine.report.gaps import along_headline, findings_on, gap_notes
from fairdesk.engine.report.verdict import is_on_approvals
from fairdesk.engine.report.views import disparities_view, groups_view, segments_view
from fairdesk.engine.stats.prices import in_basis_points
from fairdesk.engine.stats.stages import PRICE
from fairdesk.gui.pages.topics import Topic, TopicsPage
from fairdesk.plots.rates import AlongChart, GapsChart, RatesChart, SegmentsChart, drawn_metric, measured_metrics

_BY_SEGMENT = ("rates", "gaps", "price")


class DisparitiesPage(TopicsPage):
    name = "disparities"

    def topics(self, results: Results) -> dict[str, str]:
        tr, focus = self.translator.tr, self.state.focus
        topics = {"rates": tr("Rates by group"), "gaps": tr("Gaps and findings")}
        if results.study.existing and results.study.existing.price and focus.policy == "existing":
            topics["price"] = tr("Price")
        if results.segments:
            topics["segments"] = tr("By segment")
        if results.audit(focus.policy, focus.attribute).along:
            topics["along"] = tr("Along {attribute}", attribute=focus.attribute)
        return topics | super().topics(results)

    def exhibit(self, results: Results, topic: str) -> Topic:
        if topic in ANALYSES:
            return super().exhibit(results, topic)
        focus, render = self.state.focus, self.translator.render
        audit = results.audit(focus.policy, focus.attribute, focus.segment if topic in _BY_SEGMENT else None)
        findings = findings_on(results, focus.policy, focus.attribute, audit.segment)
        own = [x for x in findings if x.segment == audit.segment and x.place is None]
        notes = list(gap_notes(results, audit))

        def first(candidates: Iterable[Finding]) -> Headline | None:
            return next((in_full(results, focus.policy, each) for each in in_order(candidates)), None)

        if topic == "rates":
            lead = first(filter(is_on_approvals, own)) or first(own) or next(iter(notes), "")
            also = [each.message for each in notes if each is not lead and each.finding == "not_measurable"]
            remark = " ".join(map(render, [*also, *results.candidates[focus.policy].cautions]))
            return Topic(lead, RatesChart, groups_view(audit), remark, by_segment=True)
        if topic == "along":
            return Topic(Headline(along_headline(audit)), AlongChart, groups_view(audit))
        if topic == "segments":
            within = first(each for each in findings if each.segment is not None and each.is_material)
            return self._gaps(results, audit, topic, within or self.translator.tr("No segment has a material finding."))
        if topic == "price":
            priced = first(each for each in own if each.kind == PRICE.name)
            otherwise = self.translator.tr("The gaps in price are in the table.")
            return self._gaps(results, audit, topic, priced or otherwise)
        kinds = [name for name, stage in results.stages.items() if focus.metric in stage.metrics]
        wanted = first(each for each in own if each.kind in kinds or each.measure == focus.metric)
        return self._gaps(results, audit, topic, wanted or first(own) or next(iter(notes), ""))

    def _gaps(self, results: Results, audit: Audit, topic: str, lead: Headline | str) -> Topic:
        tr, render, wanted = self.translator.tr, self.translator.render, self.state.focus.metric
        metrics = [each for each in measured_metrics(audit) if topic != "price" or each in PRICE.metrics]
        metric = drawn_metric(metrics, wanted, "impact_ratio" if topic == "segments" else None)
        pickers = {"metric": ([(render(say(f"metric.{each}")), each) for each in metrics], metric)} if metric else {}
        if topic == "segments":
            return Topic(lead, SegmentsChart, segments_view(results, audit), pickers=pickers)
        basis = " ".join(map(render, filter(None, (threshold_basis(results), lacking_score(results)))))
        if topic == "price":
            of_price = tuple(each for each in audit.disparities if each.metric in PRICE.metrics)
            prices = replace(audit, disparities=of_price)
            column = results.study.existing.price if results.study.existing else None
            if in_basis_points(1.0, audit.price_unit):
                units = tr("Gaps are over approved loans. A positive gap means that the group pays more.")
            else:
                units = tr(
                    'Gaps are in the units of "{column}", over approved loans. A positive gap means that the group '
                    "pays more. A finding needs a threshold, under Jurisdiction and thresholds.",
                    column=column,
                )
            units = f"{units} {basis}"
            return Topic(lead, GapsChart if metric else None, disparities_view(prices), units, True, pickers)
        return Topic(lead, GapsChart, disparities_view(audit), basis, True, pickers)
