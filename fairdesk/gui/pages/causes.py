"""Why there is a gap: the inputs that carry it, the proxies, and how well the score serves each group."""

from fairdesk.engine.report.gaps import Headline
from fairdesk.engine.report.summary import cause_headlines
from fairdesk.engine.report.views import drivers_view, performance_view, proxies_view, why_no_shares
from fairdesk.engine.results import Results
from fairdesk.gui.pages.topics import Exhibit, TopicsPage, about
from fairdesk.plots.causes import CalibrationChart, DriversChart, ProxyChart


class CausesPage(TopicsPage):
    def topics(self, results: Results) -> dict[str, str]:
        tr = self.translator.tr
        return {"drivers": tr("What carries the gap"), "proxies": tr("Proxies"), "score": tr("The score in each group")}

    def fill(self, results: Results) -> None:
        if results.complete:
            super().fill(results)
        elif self.state.running:
            self.show_placeholder(self.translator.tr("The causes are looked for at the end of the run."))
        else:
            self.show_placeholder(
                self.translator.tr("The run was stopped before the causes were found."),
                self.translator.tr("Run"),
                self.runs.run,
            )

    def exhibit(self, results: Results, topic: str) -> Exhibit:
        focus, tr = self.state.focus, self.translator.tr
        headlines = list(map(Headline, cause_headlines(results, focus.policy, focus.attribute, focus.group)))
        if topic != "score" and (skipped := results.causes_skipped):
            return Exhibit(Headline(skipped))
        if topic == "proxies":
            absent = tr("No input could be tested as a proxy for {attribute}.", attribute=focus.attribute)
            return Exhibit(
                about(headlines, "headline.proxy", "headline.no_proxy") or absent,
                ProxyChart,
                proxies_view(results, focus.attribute),
            )
        if topic == "score":
            if not (policy := results.scored(focus.policy)):
                return Exhibit(
                    about(map(Headline, results.warnings), "parts.no_ranking")
                    or tr("Judging a score needs both a score and an outcome, and this study lacks one of them.")
                )
            few = tr("Too few applicants of each group repaid or defaulted to compare the score between them.")
            return Exhibit(
                about(headlines, "headline.performance") or few,
                CalibrationChart,
                performance_view(results, policy, focus.attribute),
            )
        if not (found := results.gap_parts(focus.policy, focus.attribute, focus.group)):
            return Exhibit(
                about(headlines, "headline.not_imitated")
                or tr("The gap by {attribute} cannot be traced to any input in this study.", attribute=focus.attribute)
            )
        drivers, gap = found
        groups = [(each.group, each.group) for each in drivers.gaps if each.attribute == focus.attribute and each.parts]
        view = drivers_view(results, drivers, gap)
        remark = self.translator.render(unshared) if (unshared := why_no_shares(gap)) else ""
        return Exhibit(headlines[0], DriversChart, view, remark, pickers={"group": (groups, gap.group)})
