"""The dialog of the settings that nothing else asks for, and the search for any setting by its words or its key."""

from collections.abc import Callable, Iterator
from functools import partial
from html import escape, unescape
from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QCheckBox, QLineEdit, QListWidget, QPushButton, QStackedWidget, QWidget

from fairdesk.engine.base import Translator
from fairdesk.engine.study.cells import heading_words
from fairdesk.gui.form import Form, Row
from fairdesk.gui.panels.advanced import ModelPanel, RedliningPanel, RowsPanel, ThresholdsPanel
from fairdesk.gui.panels.decision import DecisionPanel
from fairdesk.gui.panels.estimation import GroupsPanel
from fairdesk.gui.panels.outcome_tests import RestitutionPanel
from fairdesk.gui.panels.repair import RepairPanel
from fairdesk.gui.state import StudyState
from fairdesk.gui.widgets.basic import Action, RichText, hbox, label, page_button, paragraph, vbox
from fairdesk.gui.widgets.layouts import Scrolled, point_at


class Place(NamedTuple):
    """A panel, page or topic that asks for settings. `show` brings it up."""

    title: str
    widget: QWidget
    show: Action

    def lead_to(self, field: QWidget) -> None:
        self.show()
        point_at(field)


class Field(NamedTuple):
    """A setting as the search lists it. One that does not apply is hidden until another setting calls for it."""

    title: str
    tip: str
    applies: bool
    place: Place
    widget: QWidget


def by_key(places: list[Place], setting: str) -> tuple[Place, Form, Row] | None:
    """The row that is closest to a setting. Of several as close, the first."""
    rows = ((place, form, row) for place, form in _forms(places, setting) for row in form.rows if row.match(setting))
    return max(rows, key=lambda found: found[2].match(setting), default=None)


def fields(places: list[Place]) -> list[Field]:
    found: dict[tuple[str, str], Field] = {}
    for place, form in _forms(places):
        for each in form.findChildren(QWidget):
            text = each.text().replace("&&", "&") if isinstance(each, QCheckBox | QPushButton) else ""
            applies, tip = each.isVisibleTo(form), unescape(each.toolTip().removeprefix("<p>").removesuffix("</p>"))
            if (title := each.accessibleName() or text) and (applies or (title, place.title) not in found):
                found[title, place.title] = Field(title, tip, applies, place, each)
    return list(found.values())


def _forms(places: list[Place], setting: str = "") -> Iterator[tuple[Place, Form]]:
    for place in places:
        for form in place.widget.findChildren(Form):
            form.turn_to(setting)
            form.load()
            yield place, form


def search(among: list[Field], typed: str) -> list[Field]:
    """Those in whose title, tip or place each typed word begins a word. Those found by their title come first."""

    def holds(*texts: str) -> bool:
        words = heading_words(" ".join(texts))
        return all(any(word.startswith(start) for word in words) for start in heading_words(typed))

    found = (each for each in among if holds(each.title, each.tip, each.place.title))
    return sorted(found, key=lambda each: (not each.applies, not holds(each.title)))


INDENT = 180


def topics(translator: Translator) -> list[tuple[str, str, type[Form]]]:
    tr = translator.tr
    return [
        ("repair", tr("Remedies"), RepairPanel),
        ("groups", tr("Groups and estimates"), GroupsPanel),
        ("decision", tr("Decisions and outcomes"), DecisionPanel),
        ("restitution", tr("Restitution"), RestitutionPanel),
        ("redlining", tr("Redlining"), RedliningPanel),
        ("rows", tr("Rows and filters"), RowsPanel),
        ("model", tr("Models and split"), ModelPanel),
        ("thresholds", tr("Thresholds of the findings"), ThresholdsPanel),
    ]


class SettingsDialog(QWidget):
    """A setting takes effect at once. `every` gives the places to search. In a QDialog, Enter would press a button."""

    def __init__(
        self, parent: QWidget, state: StudyState, translator: Translator, every: Callable[[], list[Place]], run: Action
    ) -> None:
        super().__init__(parent, Qt.WindowType.Dialog)
        self._every, self._translator, tr = every, translator, translator.tr
        self._fields: list[Field] = []
        self._found: list[Field] = []
        self.search = QLineEdit(placeholderText=tr("Search every setting"), clearButtonEnabled=True)
        self.topics, self.results, self._stack = QListWidget(), RichText(), QStackedWidget()
        self.topics.setObjectName("topics")
        self.panels: dict[str, Form] = {}
        self.places: list[Place] = []
        for at, (name, title, kind) in enumerate(topics(translator)):
            self.panels[name], heading = kind(state, translator, INDENT, explains=True), label(title, 1.3, bold=True)
            heading.setContentsMargins(10, 4, 10, 4)
            vbox(page := QWidget(), heading, self.panels[name]).addStretch()
            page.setContentsMargins(8, 8, 8, 0)
            self._stack.addWidget(Scrolled(page))
            self.topics.addItem(title)
            self.places.append(Place(title, page, partial(self.open, at)))
            state.settings_changed.connect(self.panels[name].load)
            self.panels[name].load()
        self._stack.addWidget(self.results)
        self.topics.setCurrentRow(0)
        self.topics.currentRowChanged.connect(self._on_topic)
        self.search.textChanged.connect(self._on_search)
        self.search.returnPressed.connect(lambda: self._lead_to(0))
        self.results.anchorClicked.connect(lambda link: self._lead_to(int(link.toString())))
        buttons = hbox(page_button(tr("Close"), self.close), page_button(tr("Run"), run, primary=True))
        vbox(side := QWidget(), self.search, self.topics, buttons).setContentsMargins(10, 12, 10, 10)
        side.setFixedWidth(250)
        vbox(self, hbox(side, self._stack))
        QShortcut(QKeySequence.StandardKey.Cancel, self, self.close)
        QShortcut(QKeySequence.StandardKey.Undo, self, state.undo)
        self.setWindowTitle(tr("Settings"))
        self.resize(min(860, parent.width()), min(620, parent.height()))

    def open(self, topic: int | None = None) -> None:
        """Show it at a topic, or where it was left."""
        self.search.clear()
        self.topics.setCurrentRow(self._stack.currentIndex() if topic is None else topic)
        self.show()
        self.activateWindow()
        self.search.setFocus()

    def _on_topic(self, topic: int) -> None:
        if topic >= 0:
            self.search.clear()
            self._stack.setCurrentIndex(topic)

    def _on_search(self, typed: str) -> None:
        self._fields = (self._fields or fields(self._every())) if typed else []
        self._found = search(self._fields, typed)
        nothing = [paragraph(self._translator.tr("No setting has these words."))]
        self.results.set_html([self._entry(*each) for each in enumerate(self._found)] or nothing)
        self._stack.setCurrentIndex(len(self.places) if typed else 0)
        self.topics.setCurrentRow(-1 if typed else max(0, self.topics.currentRow()))

    def _entry(self, line: int, field: Field) -> str:
        where = field.place.title if field.applies else self._translator.tr("not used by this study")
        title = f'<a href="{line}">{escape(field.title)}</a>' if field.applies else escape(field.title)
        return f'<p style="margin: 12px 0 0"><b>{title}</b> · {escape(where)}</p>{paragraph(field.tip, "muted")}'

    def _lead_to(self, line: int) -> None:
        if line < len(self._found) and (found := self._found[line]).applies:
            found.place.lead_to(found.widget)
