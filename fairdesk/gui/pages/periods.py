"""The chosen policy on later files: whether its limit still holds, and what has drifted."""

from PySide6.QtWidgets import QMessageBox, QTabWidget

from fairdesk.engine.display.phrases import joined
from fairdesk.engine.i18n import Translator
from fairdesk.engine.monitor import period_summaries
from fairdesk.engine.project import Project
from fairdesk.engine.report.sections.periods import drifts_view, over_time_view, overview_view
from fairdesk.engine.results import Results
from fairdesk.gui import dialogs
from fairdesk.gui.frame import Frame, theme
from fairdesk.gui.handouts import Handouts
from fairdesk.gui.pages.page import Page, split
from fairdesk.gui.prose import Prose, sentence
from fairdesk.gui.tables import Table
from fairdesk.gui.widgets import Picker, button, side_by_side
from fairdesk.gui.workspace import Workspace
from fairdesk.plots.periods import PeriodsChart

Buttons = QMessageBox.StandardButton


class PeriodsPage(Page):
    def __init__(self, workspace: Workspace, translator: Translator, handouts: Handouts) -> None:
        super().__init__(workspace, translator, translator.tr("Later periods"))
        self._handouts = handouts

    def build(self) -> None:
        workspace, translator, tr = self.workspace, self.translator, self.translator.tr
        self.period, self.attribute = (
            Picker(self._on_period, 14),
            Picker(lambda name: workspace.select(attribute=name), 12),
        )
        self.measure = button(tr("Measure a new period…"), self._handouts.measure_period)
        self.remove = button(tr("Remove this period"), self._on_remove)
        self.column.addWidget(
            side_by_side(tr("Period"), self.period, tr("Attribute"), self.attribute, None, self.remove, self.measure)
        )
        self.chart, self.tabs = PeriodsChart(translator, theme()), QTabWidget(documentMode=True)
        self._frame, self.prose = Frame(self.chart), Prose()
        self.overview, self.gaps, self.drifts = Table(translator), Table(translator), Table(translator)
        titles = (tr("All periods"), tr("Findings"), tr("Gaps over time"), tr("Drift (PSI)"))
        for part, title in zip((self.overview, self.prose, self.gaps, self.drifts), titles, strict=True):
            self.tabs.addTab(part, title)
        self.column.addWidget(split("periods", [62, 38], self._frame, self.tabs), 1)

    def fill(self, results: Results) -> None:
        workspace, translator, tr = self.workspace, self.translator, self.translator.tr
        if not workspace.periods:
            advice = tr(
                "Point this study at next quarter's file. "
                "The same groups and the chosen policy are measured on it, and no model is trained again."
            )
            return self.nothing(advice, tr("Measure a new period…"), self._handouts.measure_period)
        project = Project(results.study, workspace.results, workspace.chosen, {}, workspace.periods, workspace.limit)
        summaries, attribute = period_summaries(project), workspace.focus.attribute
        shown = next((each for each in summaries[1:] if each.period.label == workspace.period), summaries[-1])
        self._shown = shown.period
        earlier = [each for each in shown.period.notes if each.key == "period.earlier"]
        self.open_with(
            tr("{period}: {verdict}", period=shown.title, verdict=joined([*earlier, shown.verdict])),
            "material" if shown.period.breached else None,
        )
        self.period.offer([(each.label or "", each.label) for each in workspace.periods], shown.period.label)
        self.attribute.offer([(name, name) for name in results.attributes], attribute)
        self._frame.fit(self.chart.show_periods(project, attribute))
        self.prose.write(sentence(translator.render(each)) for each in (*shown.headlines, *shown.period.notes))
        self.overview.fill(overview_view(summaries))
        self.gaps.fill(over_time_view(summaries, attribute))
        return self.drifts.fill(drifts_view(shown.period))

    def _on_period(self, label: str) -> None:
        self.workspace.period = label
        self.refresh()

    def _on_remove(self) -> None:
        question = self.translator.tr("Remove {period} from the project?", period=self._shown.label)
        if dialogs.ask(self, question, Buttons.Yes | Buttons.No) == Buttons.Yes:
            self.workspace.amend(
                periods=tuple(each for each in self.workspace.periods if each.label != self._shown.label)
            )
