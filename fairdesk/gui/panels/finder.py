"""Finds a setting wherever it is asked: by its key, for an error or a way out, or by its words, for the search."""

from collections.abc import Callable, Iterator
from functools import partial
from html import unescape
from typing import NamedTuple

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QCheckBox, QPushButton, QWidget

from fairdesk.engine.study.cells import heading_words
from fairdesk.gui.form import Form, Row
from fairdesk.gui.widgets.basic import Action
from fairdesk.gui.widgets.layouts import point_at
from fairdesk.gui.widgets.pickers import PickerBar

LAYOUT_MS = 30


class Place(NamedTuple):
    """A panel, page or topic that asks for settings. `show` brings it up."""

    title: str
    widget: QWidget
    show: Action

    def lead_to(self, field: QWidget) -> None:
        self.show()
        QTimer.singleShot(LAYOUT_MS, field, partial(point_at, field))


class Field(NamedTuple):
    """A setting as the search lists it. One that does not apply is hidden until another setting calls for it."""

    title: str
    tip: str
    applies: bool
    place: Place
    widget: QWidget


class Finder:
    def __init__(self, places: Callable[[], list[Place]]) -> None:
        self._places = places

    def by_key(self, setting: str) -> tuple[Place, Form, Row] | None:
        """The row that is closest to a setting. Of several as close, the first."""
        rows = [(place, form, row) for place, form in self._forms(setting) for row in form.rows]
        return max(
            (x for x in rows if x[1].match(x[2], setting)), key=lambda x: x[1].match(x[2], setting), default=None
        )

    def fields(self) -> list[Field]:
        """Every setting once, with those that apply first."""
        found: dict[tuple[str, str], Field] = {}
        bars = ((place, bar) for place in self._places() for bar in place.widget.findChildren(PickerBar))
        for place, part in (*self._forms(""), *bars):
            for each in part.findChildren(QWidget):
                text = each.text().replace("&&", "&") if isinstance(each, QCheckBox | QPushButton) else ""
                applies, tip = each.isVisibleTo(part), unescape(each.toolTip().removeprefix("<p>").removesuffix("</p>"))
                if (title := each.accessibleName() or text) and (applies or (title, place.title) not in found):
                    found[title, place.title] = Field(title, tip, applies, place, each)
        return sorted(found.values(), key=lambda field: not field.applies)

    def _forms(self, setting: str) -> Iterator[tuple[Place, Form]]:
        for place in self._places():
            for form in place.widget.findChildren(Form):
                form.turn_to(setting)
                form.load()
                yield place, form


def search(fields: list[Field], typed: str) -> list[Field]:
    """Those in whose title, tip or place each typed word begins a word. Those found by their title come first."""

    def holds(*texts: str) -> bool:
        words = heading_words(" ".join(texts))
        return all(any(word.startswith(start) for word in words) for start in heading_words(typed))

    found = (each for each in fields if holds(each.title, each.tip, each.place.title))
    return sorted(found, key=lambda each: (not each.applies, not holds(each.title)))
