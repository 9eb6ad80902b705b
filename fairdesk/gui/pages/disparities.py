"""Is a group treated worse: rates, gaps, segments, the rates along the attribute, and overrides."""

from fairdesk.engine.report.gaps import Headline, gap_headlines
from fairdesk.engine.report.headlines import Summary, cause_headlines
from fairdesk.engine.report.phrases import threshold_basis
from fairdesk.engine.report.views import disparities_view, groups_view, overrides_view, segments_view
from fairdesk.engine.results import Results
from fairdesk.engine.text import Voice, say
from fairdesk.gui.pages.topics import Exhibit, TopicsPage, about
from fairdesk.gui.workspace import Workspace
from fairdesk.plots.rates import AlongChart, GapsChart, RatesChart, SegmentsChart, drawn_metric, measured_metrics

MOST_REMARKS = 2
_HEADLINES = {
    "impact_ratio": "headline.approval",
    "approval_gap": "headline.approval",
    "eod": "headline.eod",
    "price_gap": "headline.price",
    "adjusted_approval_gap": "headline.controlled",
    "adjusted_price_gap": "headline.controlled",
}


class DisparitiesPage(TopicsPage):
    def __init__(self, workspace: Workspace, voice: Voice) -> None:
        super().__init__(workspace, voice, voice.tr("Disparities"))

    def topics(self, results: Results) -> dict[str, str]:
        tr, focus = self.voice.tr, self.workspace.focus
        topics = {"rates": tr("Rates by group"), "gaps": tr("Gaps and findings")}
        if results.segments:
            topics["segments"] = tr("By segment")
        if results.audit(focus.policy, focus.attribute).along:
            topics["along"] = tr("Along {attribute}", attribute=focus.attribute)
        if results.causes.overrides:
            topics["overrides"] = tr("Overrides")
        return topics

    def exhibit(self, results: Results, topic: str) -> Exhibit:
        focus, tr, word = self.workspace.focus, self.voice.tr, self.voice.word
        segment = focus.segment if topic in ("rates", "gaps") else None
        audit = results.audit(focus.policy, focus.attribute, segment)
        headlines = list(gap_headlines(results, focus.policy, focus.attribute, segment))
        widest = [each for each in headlines if each.message.key in ("headline.eod", "headline.approval")]
        lead = Summary([], widest or headlines, [], []).lead or ""
        if topic == "rates":
            also = [each for each in headlines if each is not lead and each.finding in ("material", "not_measurable")]
            remark = " ".join(word(each.message) for each in also[:MOST_REMARKS])
            return Exhibit(lead, RatesChart, groups_view(audit), remark, by_segment=True)
        if topic == "along":
            question = tr(
                "If approvals change smoothly across the limits between the groups, other limits would show much the "
                "same gap."
            )
            return Exhibit(question, AlongChart, groups_view(audit))
        if topic == "overrides":
            told = about(map(Headline, cause_headlines(results, "existing", focus.attribute)), "headline.overrides")
            return Exhibit(
                told or tr("How often your decision departs from your cut-off, each way."),
                None,
                overrides_view(results, focus.attribute),
            )
        metric = drawn_metric(audit, focus.metric, "impact_ratio" if topic == "segments" else None)
        pickers = (
            {"metric": ([(word(say(f"metric.{each}")), each) for each in measured_metrics(audit)], metric)}
            if metric
            else {}
        )
        if topic == "segments":
            told = about(headlines, "headline.segments")
            calm = tr("No segment shows a material gap that is much wider than the overall one.")
            return Exhibit(told or calm, SegmentsChart, segments_view(results, audit), pickers=pickers)
        own = about(headlines, _HEADLINES.get(metric or "", ""))
        return Exhibit(own or lead, GapsChart, disparities_view(audit), word(threshold_basis(results)), True, pickers)
