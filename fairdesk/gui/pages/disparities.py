"""Is a group treated worse: rates, gaps, segments, the rates along the attribute, and overrides."""

from dataclasses import replace

from fairdesk.engine.analyses.registry import ANALYSES
from fairdesk.engine.display.phrases import Headline, lacking_score, threshold_basis
from fairdesk.engine.examination.prices import in_basis_points
from fairdesk.engine.i18n import say
from fairdesk.engine.report.gaps import along_headline, gap_headlines, hidden_in_segments
from fairdesk.engine.report.ranking import standing
from fairdesk.engine.report.summary import most_severe
from fairdesk.engine.report.views import disparities_view, groups_view, segments_view
from fairdesk.engine.results import Audit, Results
from fairdesk.gui.pages.topics import Exhibit, TopicsPage
from fairdesk.plots.rates import AlongChart, GapsChart, RatesChart, SegmentsChart, drawn_metric, measured_metrics

_BY_SEGMENT = ("rates", "gaps", "price")
_LEADS = ("eod", "approval", "others")
_PRICES = ("price_gap", "adjusted_price_gap", "regression_price_gap")
_APPROVALS = ("impact_ratio", "approval_gap", "denial_ratio", "adjusted_approval_gap", "denial_odds_ratio")
_WITHDRAWALS = ("withdrawal_gap", "adjusted_withdrawal_gap")
_TOPICS = {"eod": "eod"} | dict.fromkeys(_WITHDRAWALS, "withdrawal") | dict.fromkeys(_APPROVALS, "approval")
_TOPICS |= dict.fromkeys(_PRICES, "price")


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

    def exhibit(self, results: Results, topic: str) -> Exhibit:
        if topic in ANALYSES:
            return super().exhibit(results, topic)
        focus, render = self.state.focus, self.translator.render
        audit = results.audit(focus.policy, focus.attribute, focus.segment if topic in _BY_SEGMENT else None)
        headlines = list(gap_headlines(results, focus.policy, focus.attribute, audit.segment))
        lead = most_severe([each for each in headlines if each.topic in _LEADS] or headlines) or ""
        if topic == "rates":
            also = [each.message for each in headlines if each is not lead and each.finding == "not_measurable"]
            remark = " ".join(map(render, [*also, *results.candidates[focus.policy].cautions]))
            return Exhibit(lead, RatesChart, groups_view(audit), remark, by_segment=True)
        if topic == "along":
            return Exhibit(Headline(along_headline(audit)), AlongChart, groups_view(audit))
        material = [each for each in headlines if each.finding == "material" and each.topic]
        first = most_severe([*(each for each in headlines if each is lead), *material])
        return self._gaps(results, audit, topic, headlines, first or lead)

    def _gaps(
        self, results: Results, audit: Audit, topic: str, headlines: list[Headline], lead: Headline | str
    ) -> Exhibit:
        tr, render, wanted = self.translator.tr, self.translator.render, self.state.focus.metric
        metrics = [each for each in measured_metrics(audit) if topic != "price" or each in _PRICES]
        metric = drawn_metric(metrics, wanted, "impact_ratio" if topic == "segments" else None)
        pickers = {"metric": ([(render(say(f"metric.{each}")), each) for each in metrics], metric)} if metric else {}
        if topic == "segments":
            none = tr("No segment shows a material impact ratio that is much further from parity than the overall one.")
            headline = next(hidden_in_segments(results, audit), none)
            return Exhibit(headline, SegmentsChart, segments_view(results, audit), pickers=pickers)
        ranked = sorted(headlines, key=standing)
        by_topic = {str(each.topic): each for each in reversed(ranked)}
        basis = " ".join(map(render, filter(None, (threshold_basis(results), lacking_score(results)))))
        own = by_topic.get(_TOPICS.get(metric or "", ""))
        if topic == "price":
            prices = replace(audit, disparities=tuple(each for each in audit.disparities if each.metric in _PRICES))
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
            first = by_topic.get("price") or tr("The gaps in price are in the table.")
            return Exhibit(first, GapsChart if metric else None, disparities_view(prices), units, True, pickers)
        return Exhibit(own if own and wanted else lead, GapsChart, disparities_view(audit), basis, True, pickers)
