"""Finds a setting wherever it is asked: by its key, for an error or a way out, or by its words, for the search."""

from collections.abc import Iterator
from html import unescape
from typing import NamedTuple

from PySide6.QtWidgets import QCheckBox, QPushButton, QWidget

from fairdesk.engine.study.cells import heading_words
from fairdesk.gui.form import Form, Row
from fairdesk.gui.widgets.basic import Action
from fairdesk.gui.widgets.layouts import point_at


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
