"""The Report page: the brief as it will be printed, beside the choice, the comment and the signatories."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

import shiboken6
from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QImage, QPixmap, QResizeEvent
from PySide6.QtWidgets import QFrame, QLabel, QMenu, QPlainTextEdit, QScrollArea, QSizePolicy, QWidget

from fairdesk.engine.audit.results import Results
from fairdesk.engine.base import FairDeskError, Translator, say
from fairdesk.engine.exhibits.document import Figure
from fairdesk.engine.exhibits.phrases import policy_title
from fairdesk.engine.project.project import Project
from fairdesk.engine.report.brief import ROLES
from fairdesk.engine.report.proposal import proposed
from fairdesk.export.bundle import project_brief
from fairdesk.export.figures import draw_figures
from fairdesk.export.pdf import page_pictures
from fairdesk.gui.controllers.exports import as_presented
from fairdesk.gui.controllers.runs import RunController
from fairdesk.gui.form import Form
from fairdesk.gui.pages.page import Page
from fairdesk.gui.pages.selection_bar import policy_choices
from fairdesk.gui.preferences import LANGUAGES
from fairdesk.gui.state import StudyState
from fairdesk.gui.theme import colours
from fairdesk.gui.widgets.basic import hbox, page_button, vbox
from fairdesk.gui.widgets.layouts import Columns
from fairdesk.gui.widgets.pickers import Picker
from fairdesk.gui.worker import Job

DELAY_MS, MARGIN, LEAST_HEIGHT = 250, 10, 320


class BriefPreview(QScrollArea):
    def __init__(self, state: StudyState, runs: RunController) -> None:
        super().__init__(widgetResizable=True)
        self._state, self._runs, self.pages = state, runs, [QLabel(), QLabel()]
        self._shown: object = None
        self._figures: tuple[object, list[Figure]] = None, []
        self.timer = QTimer(self, singleShot=True, interval=DELAY_MS)
        self.timer.timeout.connect(self._begin)
        vbox(desk := QWidget(), *self.pages, spacing=MARGIN).setContentsMargins(*[MARGIN] * 4)
        for page in self.pages:
            page.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        desk.setStyleSheet(f"background: {colours().line}")
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setMinimumHeight(LEAST_HEIGHT)
        self.setWidget(desk)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.timer.start()

    def _begin(self) -> None:
        state = self._state
        if not self.isVisible() or not state.results or state.running:
            return
        with suppress(FairDeskError):
            project = as_presented(state.project())
            plotted = id(state.results), project.chosen, project.study.language
            if (shown := (plotted, state.document, self.width())) != self._shown:
                self._shown, translator = shown, Translator(project.study.language)
                known = self._figures[1] if self._figures[0] == plotted else None
                drawing = draw_figures(project, translator, brief=True) if known is None else iter(())
                self._draw(project, plotted, drawing, known or [])

    def _draw(self, project: Project, plotted: object, drawing: Iterator[Figure], figures: list[Figure]) -> None:
        """Draw the plots, then the pages. Plots need this thread, so the window gets a turn after each."""
        if figure := next(drawing, None):
            return QTimer.singleShot(0, self, lambda: self._draw(project, plotted, drawing, [*figures, figure]))
        self._figures = plotted, figures
        width = round((self.viewport().width() - 2 * MARGIN) * self.devicePixelRatioF())

        def pictures(*_: object) -> list[QImage]:
            return page_pictures(project_brief(project, Translator(project.study.language), figures), width)

        return self._runs.previewer.start(Job(pictures, self._show, self._runs.faulted.emit))

    def _show(self, pictures: list[QImage]) -> None:
        if shiboken6.isValid(self):
            for page, picture in zip(self.pages, pictures, strict=False):
                picture.setDevicePixelRatio(self.devicePixelRatioF())
                page.setPixmap(QPixmap.fromImage(picture))


class ReportPage(Page):
    opens_a_step = True

    def build(self) -> None:
        state, tr = self.state, self.translator.tr
        self.form, self.preview = Form(state, self.translator), BriefPreview(state, self.runs)
        self.policy, self.comment = Picker(state.choose), QPlainTextEdit(state.document.comment, tabChangesFocus=True)
        self.comment.setPlaceholderText(tr("Why you chose it, in your own words. This goes above the signatures."))
        self.comment.textChanged.connect(lambda: state.update(comment=self.comment.toPlainText()))
        self.form.line(tr("Title"), ("title",))
        languages = [(name, code) for code, name in LANGUAGES.items()]
        self.form.choice(tr("Language of the report"), ("language",), languages, "en")
        self.form.add(tr("Chosen policy"), self.policy)
        self.form.add(tr("Your comment"), self.comment)
        for role in ROLES:
            self.form.line(self.translator.render(say(f"report.sign.{role}")), ("signatories", role))
        export, menu = self.exports.export, QMenu(self)
        others = {
            "docx": tr("Report for Word…"),
            "xlsx": tr("Tables for Excel…"),
            "all": tr("Everything, to a folder…"),
        }
        for kind, title in others.items():
            menu.addAction(title, partial(export, kind))
        brief = page_button(tr("Save the brief…"), partial(export, "brief"), primary=True)
        whole, more = page_button(tr("Full report…"), partial(export, "pdf")), page_button(tr("More"), lambda: None)
        more.setMenu(menu)
        vbox(left := QWidget(), hbox(brief, whole, more, None), self.form, stretch=self.form)
        vbox(self.body, Columns((left, 4), (self.preview, 5)))

    def fill(self, results: Results) -> None:
        state, tr = self.state, self.translator.tr
        results, chosen = state.results or results, state.chosen
        if candidate := proposed(results, chosen):
            second = None if chosen else tr("That is the recommendation, since you have chosen no policy yet.")
            self.set_headline(tr("For the committee: {policy}", policy=policy_title(candidate.policy)), None, second)
        else:
            self.set_headline(tr("For the committee: the findings"))
        self.form.load()
        self.policy.set_choices([(tr("(none)"), None), *policy_choices(results, self.translator)], chosen)
        self.preview.timer.start()
