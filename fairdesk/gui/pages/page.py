"""The base of the pages: a headline over a body, drawn only while visible."""

from functools import partial
from typing import ClassVar

from PySide6.QtCore import QSignalBlocker, Qt, QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QLayout, QSplitter, QTabBar, QTabWidget, QWidget

from fairdesk.engine.audit.results import Results
from fairdesk.engine.base import Message, Translator
from fairdesk.engine.stats.judgements import Judgement
from fairdesk.gui.controllers.exports import ExportController
from fairdesk.gui.controllers.runs import RunController
from fairdesk.gui.preferences import Preferences
from fairdesk.gui.state import StudyState
from fairdesk.gui.theme import tab_style
from fairdesk.gui.widgets.basic import Action, escape_mnemonic, label, page_button, show_text, text_colour, vbox


class Page(QWidget):
    """A page. A subclass lays out its `body` in `build`, when it is first shown, and fills it in `fill`."""

    opens_a_step: ClassVar[bool] = False
    """Its headline is then large, with a second sentence under it."""

    def __init__(
        self, state: StudyState, runs: RunController, exports: ExportController, translator: Translator
    ) -> None:
        super().__init__()
        self.state, self.runs, self.exports, self.translator = state, runs, exports, translator
        self.headline = label(scale=1.5, bold=True) if self.opens_a_step else label(scale=1.12)
        self.subline, self.body = label(scale=1.08), QWidget()
        self.action_button = page_button("", lambda: self._slot and self._slot(), primary=True)
        self._slot: Action | None = None
        self._dirty, self._built, self._colour = True, False, ""
        layout = self.outer = vbox(self, self.headline, self.subline, spacing=8)
        layout.setContentsMargins(20, 10, 20, 10)
        # A long sentence must never make the window larger than the screen.
        layout.setSizeConstraint(QLayout.SizeConstraint.SetNoConstraint)
        layout.addWidget(self.action_button, alignment=Qt.AlignmentFlag.AlignLeft)
        layout.addWidget(self.body, 1)
        layout.addStretch()
        state.view_changed.connect(self.refresh)

    def build(self) -> None:
        raise NotImplementedError

    def fill(self, results: Results) -> None:
        raise NotImplementedError

    def refresh(self) -> None:
        self._dirty = not self.isVisible()
        if not self._dirty:
            self.built().update_page()

    def built(self) -> "Page":
        if not self._built:
            self._built = True
            self.build()
        return self

    def update_page(self) -> None:
        state, tr = self.state, self.translator.tr
        if state.shown:
            self.fill(state.shown)
        elif state.running:
            self.show_placeholder(tr("The study is running. The first figures appear in a moment."))
        else:
            advice = tr("Nothing has been measured yet. Answer the questions on your file, then run the study.")
            self.show_placeholder(advice, tr("Go to the questions"), self.go_to("questions"))

    def go_to(self, page: str) -> Action:
        return partial(self.state.page_wanted.emit, page)

    def ask_for(self, setting: str) -> Action:
        return partial(self.state.setting_wanted.emit, setting)

    def set_headline(
        self, sentence: str | Message, finding: Judgement | None = None, second: str | Message | None = None
    ) -> None:
        self._set_text(sentence, finding, second)
        self.action_button.hide()
        self.body.show()

    def show_placeholder(self, reason: str | Message, action: str = "", slot: Action | None = None) -> None:
        """Replace the body with why it is empty, and a button that would fill it."""
        self._set_text("" if self.opens_a_step else reason, None, reason if self.opens_a_step else None)
        self.offer(action, slot)
        self.body.hide()

    def offer(self, action: str, slot: Action | None) -> None:
        self._slot = slot
        self.action_button.setText(escape_mnemonic(action))
        self.action_button.setVisible(slot is not None)

    def _set_text(self, sentence: str | Message, finding: Judgement | None, second: str | Message | None) -> None:
        for line, words in ((self.headline, sentence), (self.subline, second)):
            show_text(line, self.translator.format_field(words or "", ""))
        if not self.opens_a_step and (colour := text_colour(finding)) != self._colour:
            self._colour = colour
            self.headline.setStyleSheet(
                f"QLabel {{ border: 0 solid {colour}; border-left-width: 4px; padding: 2px 0 2px 4px }}"
            )

    def showEvent(self, event: QShowEvent) -> None:
        if not self._built:
            # Deferred: built along with the study view, it would cause a visible pause.
            QTimer.singleShot(0, self, self.refresh)
        elif self._dirty:
            self.refresh()


def tab_widget(titles: dict[QWidget, str]) -> QTabWidget:
    tabs = QTabWidget(documentMode=True)
    tabs.tabBar().setDrawBase(False)
    tabs.tabBar().setStyleSheet(tab_style(2))
    for widget, title in titles.items():
        tabs.addTab(widget, title)
    return tabs


def set_tabs(bar: QTabBar, titles: list[str], current: int) -> None:
    """Give a bar these tabs and select one, with no signal."""
    with QSignalBlocker(bar):
        if titles != [bar.tabText(at) for at in range(bar.count())]:
            while bar.count():
                bar.removeTab(0)
            for title in titles:
                bar.addTab(title)
        bar.setCurrentIndex(current)


def splitter(name: str, sizes: list[int], *parts: QWidget, horizontal: bool = False) -> QSplitter:
    """A splitter whose position is stored under `name`. It starts with `sizes`, in tens of pixels."""
    widget = QSplitter(Qt.Orientation.Horizontal if horizontal else Qt.Orientation.Vertical, childrenCollapsible=False)
    for index, part in enumerate(parts):
        widget.addWidget(part)
        widget.setStretchFactor(index, 1)
    if not widget.restoreState(Preferences().layout(name)):
        widget.setSizes([10 * size for size in sizes])
    widget.splitterMoved.connect(lambda: Preferences().put_layout(name, widget.saveState()))
    return widget
