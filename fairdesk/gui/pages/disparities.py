"""Is a group treated worse: rates, gaps, segments, the rates along the attribute, and overrides."""

from dataclasses import replace

from fairdesk.engine.display.phrases import threshold_basis
from fairdesk.engine.i18n import say
from fairdesk.engine.report.gaps import Headline, along_headline, gap_headlines, hidden_in_segments
from fairdesk.engine.report.summary import Summary, cause_headlines
from fairdesk.engine.report.views import disparities_view, groups_view, overrides_view, segments_view
from fairdesk.engine.results import Audit, Results
from fairdesk.gui.pages.topics import Exhibit, TopicsPage, about
from fairdesk.plots.rates import AlongChart, GapsChart, RatesChart, SegmentsChart, measured_metrics

_BY_SEGMENT = ("rates", "gaps", "price")
_LEADS = ("headline.eod", "headline.approval", "headline.also")
_PRICES = ("price_gap", "adjusted_price_gap")
_HEADLINES = {
    "impact_ratio": "headline.approval",
    "approval_gap": "headline.approval",
    "eod": "headline.eod",
    "price_gap": "headline.price",
}


class DisparitiesPage(TopicsPage):
    def topics(self, results: Results) -> dict[str, str]:
        tr, focus = self.translator.tr, self.state.focus
        topics = {"rates": tr("Rates by group"), "gaps": tr("Gaps and findings")}
        if results.study.existing and results.study.existing.price and focus.policy == "existing":
            topics["price"] = tr("Price")
        if results.segments:
            topics["segments"] = tr("By segment")
        if results.audit(focus.policy, focus.attribute).along:
            topics["along"] = tr("Along {attribute}", attribute=focus.attribute)
        if results.causes.overrides:
            topics["overrides"] = tr("Overrides")
        return topics

    def exhibit(self, results: Results, topic: str) -> Exhibit:
        focus, render = self.state.focus, self.translator.render
        audit = results.audit(focus.policy, focus.attribute, focus.segment if topic in _BY_SEGMENT else None)
        headlines = list(gap_headlines(results, focus.policy, focus.attribute, audit.segment))
        lead = Summary([], [each for each in headlines if each.message.key in _LEADS] or headlines, [], []).lead or ""
        cautions = list(results.candidates[focus.policy].cautions)
        if topic == "rates":
            also = [each.message for each in headlines if each is not lead and each.finding == "not_measurable"]
            return Exhibit(
                lead, RatesChart, groups_view(audit), " ".join(map(render, also + cautions)), by_segment=True
            )
        if topic == "along":
            return Exhibit(Headline(along_headline(audit)), AlongChart, groups_view(audit))
        if topic == "overrides":
            told = about(map(Headline, cause_headlines(results, "existing", focus.attribute)), "headline.overrides")
            none = self.translator.tr("Your decision never departs from your cut-off.")
            return Exhibit(told or none, None, overrides_view(results, focus.attribute))
        return self._gaps(results, audit, topic, headlines, lead)

    def _gaps(
        self, results: Results, audit: Audit, topic: str, headlines: list[Headline], lead: Headline | str
    ) -> Exhibit:
        tr, render, wanted = self.translator.tr, self.translator.render, self.state.focus.metric
        metrics = [each for each in measured_metrics(audit) if topic != "price" or each in _PRICES]
        usual = ["impact_ratio"] if topic == "segments" else []
        metric = next((each for each in (wanted, *usual, *metrics) if each in metrics), None)
        pickers = {"metric": ([(render(say(f"metric.{each}")), each) for each in metrics], metric)} if metric else {}
        if topic == "segments":
            calm = tr("No segment shows a material impact ratio that is much further from parity than the overall one.")
            told = next(hidden_in_segments(results, audit), calm)
            return Exhibit(told, SegmentsChart, segments_view(results, audit), pickers=pickers)
        own = about(headlines, _HEADLINES.get(metric or "", ""))
        if topic == "price":
            prices = replace(audit, disparities=tuple(each for each in audit.disparities if each.metric in _PRICES))
            column = results.study.existing.price if results.study.existing else None
            units = tr(
                'Gaps are in the units of "{column}", over approved loans. A positive gap means that the group pays '
                "more. A finding needs a threshold, under Jurisdiction and thresholds.",
                column=column,
            )
            first = about(headlines, "headline.price") or tr("The gaps in price are in the table.")
            return Exhibit(first, GapsChart if metric else None, disparities_view(prices), units, True, pickers)
        basis = render(threshold_basis(results))
        return Exhibit(own if own and wanted else lead, GapsChart, disparities_view(audit), basis, True, pickers)
