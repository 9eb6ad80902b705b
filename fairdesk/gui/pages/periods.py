"""The chosen policy on later files: whether its limit still holds, and what has drifted."""

from dataclasses import replace

from fairdesk.engine.audit.results import Results
from fairdesk.engine.base import say
from fairdesk.engine.exhibits.phrases import joined
from fairdesk.engine.monitoring.period_summary import period_summaries
from fairdesk.engine.project.project import Project
from fairdesk.engine.report.sections.periods import drifts_view, over_time_view, overview_view
from fairdesk.gui import dialogs
from fairdesk.gui.pages.page import Page, splitter, tab_widget
from fairdesk.gui.widgets.basic import RichText, by_name, hbox, label, page_button, paragraph, show_text, vbox
from fairdesk.gui.widgets.layouts import Columns
from fairdesk.gui.widgets.pickers import Picker
from fairdesk.gui.widgets.plot_view import PlotView, theme
from fairdesk.gui.widgets.table import TableWidget
from fairdesk.plots.periods import PeriodsChart


class PeriodsPage(Page):
    opens_a_step = True

    def build(self) -> None:
        state, translator, tr = self.state, self.translator, self.translator.tr
        self.period = Picker(state.select_period, 14)
        self.attribute = Picker(lambda name: state.select(attribute=name), 12)
        measure = page_button(tr("Measure a new period…"), self.exports.measure_period, primary=True)
        rename, remove = page_button(tr("Rename…"), self._on_rename), page_button(tr("Remove"), self._on_remove)
        self.breaches = label(bold=True, tone="material")
        pickers = hbox(tr("Period"), self.period, tr("Attribute"), self.attribute, None)
        top = Columns((pickers, 1), (hbox(rename, remove, measure), 0))
        self.chart = PeriodsChart(translator, theme())
        self._plot, self.details = PlotView(self.chart, self.exports.save_plot), RichText()
        self.overview, self.gaps, self.drifts = (TableWidget(translator) for _ in range(3))
        titles = (tr("All periods"), tr("Findings"), tr("Gaps over time"), tr("Drift (PSI)"))
        tabs = tab_widget(dict(zip((self.overview, self.details, self.gaps, self.drifts), titles, strict=True)))
        vbox(self.body, self.breaches, top, split := splitter("periods", [62, 38], self._plot, tabs), stretch=split)

    def fill(self, results: Results) -> None:
        state, translator, tr = self.state, self.translator, self.translator.tr
        if not state.document.periods:
            advice = tr(
                "Point this study at next quarter's file. "
                "The same groups and the chosen policy are measured on it, and no model is trained again."
            )
            return self.show_placeholder(advice, tr("Measure a new period…"), self.exports.measure_period)
        project = Project(results.study, state.results, state.chosen, {}, state.document.periods, state.document.limit)
        summaries, attribute = period_summaries(project), state.focus.attribute
        shown = next((each for each in summaries[1:] if each.period.label == state.selection.period), summaries[-1])
        self._shown = shown.period
        earlier = [say("period.earlier")] if shown.period.outdated else []
        sentence = tr("{period}: {verdict}", period=shown.title, verdict=shown.period.limit.in_words)
        self.set_headline(sentence, shown.period.finding, joined([*earlier, shown.verdict]))
        breached = tuple(each.title for each in summaries[1:] if each.period.breached and each is not shown)
        show_text(self.breaches, tr("■ Breached in {periods:listed}.", periods=breached) if breached else "")
        self.period.set_choices([(each.label or "", each.label) for each in state.document.periods], shown.period.label)
        self.attribute.set_choices(by_name(results.attributes, self.translator.label), attribute)
        self._plot.fit(self.chart.show_periods(project, attribute))
        self.details.set_html(paragraph(translator.render(each)) for each in (*shown.headlines, *shown.period.notes))
        self.overview.fill(overview_view(summaries))
        self.gaps.fill(over_time_view(results, summaries, attribute))
        return self.drifts.fill(drifts_view(shown.period))

    def _on_rename(self) -> None:
        state, tr, old = self.state, self.translator.tr, self._shown.label
        new = dialogs.ask_for_text(self, tr("A name for this period, such as 2026 Q2"), old or "")
        if not new or new == old:
            return
        taken = new in [each.label for each in state.document.periods]
        if not taken or dialogs.confirm(self, tr("{period} has been measured already. Replace it?", period=new)):
            kept = (each for each in state.document.periods if each.label != new)
            state.update(periods=tuple(replace(each, label=new) if each.label == old else each for each in kept))
            state.select_period(new)

    def _on_remove(self) -> None:
        label = self._shown.label
        if dialogs.confirm(self, self.translator.tr("Remove {period} from the project?", period=label)):
            self.state.update(periods=tuple(each for each in self.state.document.periods if each.label != label))
