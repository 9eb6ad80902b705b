"""The panels for the protected attributes: their groups in the sidebar, and the rest in the dialog."""

import re
from functools import partial
from html import escape
from itertools import combinations
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMenu

from fairdesk.engine.base import FairDeskError, Translator, say
from fairdesk.engine.portfolio.personal import columns_of_names
from fairdesk.engine.study.cells import UNKNOWN
from fairdesk.engine.study.estimation import RACES
from fairdesk.engine.study.name_columns import suggested_probabilities, suggested_sources
from fairdesk.engine.study.schema import CROSS
from fairdesk.gui.form import EntryForm, Form, Row, RowKey, current_key, read_number, show_number, split_list
from fairdesk.gui.panels.group_editor import GroupEditor
from fairdesk.gui.widgets.basic import Choices, button, escape_mnemonic, hbox, label, remove_button, text_colour
from fairdesk.gui.widgets.pickers import Picker
from fairdesk.gui.widgets.plot_view import theme
from fairdesk.plots.histogram import Histogram
from fairdesk.plots.style import GREY, colour_at
from fairdesk.session.data_profile import GroupPreview
from fairdesk.session.draft import is_estimated
from fairdesk.session.regrouping import Settings

GROUPS_LISTED, NAME_WIDTH = 8, 190


class AttributeForm(EntryForm):
    """A form for the attribute that is selected, in its `picker` or in another such form's."""

    list_name = "attribute"
    attribute = EntryForm.entry
    picker: Picker
    _grouped: GroupPreview | None = None
    _group_error = ""

    @property
    def _column(self) -> str | None:
        data_profile = self.state.data_profile
        found = data_profile.table.find(self.attribute.get("column", "")) if data_profile else None
        return found.name if found is not None and "column" in self.attribute else None

    def load(self) -> None:
        data_profile = self.state.data_profile
        self._grouped, self._group_error = None, ""
        try:
            if data_profile and self._column:
                self._grouped = data_profile.grouped(self.attribute, f"attribute.{self.index}")
        except FairDeskError as problem:
            self._group_error = self.translator.render(problem.message)
        super().load()

    def _pick(self, index: int) -> None:
        super()._pick(index)
        if self.attribute:
            self.state.select(attribute=self.state.draft.labels[index])

    def _list_attributes(self) -> None:
        labels, tr = self.state.draft.labels, self.translator.tr
        choices = [
            (tr("{name}  ({place} of {count})", name=name, place=at + 1, count=len(labels)) if labels[1:] else name, at)
            for at, name in enumerate(map(self.translator.label, labels))
        ]
        self.picker.set_choices(choices or [(tr("(add an attribute)"), 0)], self.index)

    def put(self, key: RowKey, value: Any) -> None:
        """Through the draft's `with_attribute`, so that the settings which name its groups follow."""
        self._change(**{str(current_key(key)[-1]): value})

    def _groups(self) -> Choices:
        return self.group_choices(self.state.draft.labels[self.index])

    def _put(self, attribute: dict[str, Any] | None) -> None:
        if attribute or self.attribute:
            self.state.edit(self.state.draft.with_attribute(self.index, attribute))

    def _change(self, **changes: Any) -> None:
        changed = self.attribute | changes
        kept = {key: x for key, x in changed.items() if x not in (None, [], {}) or (key, x) == ("probabilities", {})}
        self._put(kept)


class AttributePanel(AttributeForm):
    def build(self) -> None:
        tr = self.translator.tr
        self.picker, self.menu = Picker(self._pick), QMenu(self)
        self.picker.setAccessibleName(tr("Attribute"))
        self.menu.aboutToShow.connect(self._list_columns)
        add = button(tr("Add"), lambda: None, tr("Compare the groups of another column, or cross two attributes."))
        add.setMenu(self.menu)
        self.remove = remove_button(lambda: self._put(None), tr("Remove this attribute"))
        chooser = hbox(self.picker, self.remove, add)
        self.add("", chooser, lambda: ("attribute", self.index), self._list_attributes)
        self.note(lambda: about_estimate(self.attribute, self.translator))
        title = tr("How it is estimated…")
        sources = button(title, lambda: self.state.setting_wanted.emit(f"attribute.{self.index}.estimate"))
        self.add("", sources, visible=lambda: is_estimated(self.attribute))

        self.histogram = Histogram(self.translator, theme())
        self.histogram.moved.connect(self._set_edges)
        tip = tr("Drag a line to move the limit between two bands. Double-click to add a line, or to remove one.")
        self.add("", self.histogram, load=self._draw, tip=tip, visible=self._edges)
        self.sizes = label()
        self.sizes.setTextFormat(Qt.TextFormat.RichText)
        groups = self._key("groups")
        self.add("", self.sizes, groups, self._list_groups, visible=lambda: self._grouped or self._group_error)
        self._band_rows()
        self.choice(
            tr("Reference"),
            self._key("reference"),
            lambda: [(tr("(the largest group)"), None), *self._groups()],
            get=lambda: None if (group := self.attribute.get("reference")) is None else str(group),
            tip=tr("The group that the others are compared with."),
            visible=lambda: self.attribute,
        )

    def _band_rows(self) -> None:
        tr = self.translator.tr
        title, tip = tr("Bands begin at"), tr("The lowest value of each band but the first, parted by semicolons.")
        self.line(title, self._key("edges"), get=self._typed_edges, put=self._type_edges, tip=tip, visible=self._edges)
        self.banded = Picker(self._band, 5)
        self.edit = button(tr("Names…"), self._edit, tr("Name the groups, merge values, or write each band's rule."))
        modes = [(tr("by value"), False), (tr("in bands"), True)]

        def load() -> None:
            data_profile = self.state.data_profile
            self.banded.set_choices(modes, bool(self._edges()))
            numeric = data_profile and data_profile.can_be_banded(self._column or "")
            self.banded.setEnabled(bool(numeric) and not is_estimated(self.attribute))

        self.add(tr("Groups"), hbox(self.banded, self.edit), load=load, visible=lambda: self._column)

    def show_error(self, row: Row, text: str) -> None:
        super().show_error(row, "" if self._group_error and self._group_error in text else text)

    def _list_columns(self) -> None:
        data_profile, draft = self.state.data_profile, self.state.draft
        self.menu.clear()
        plain = [name for name, each in zip(draft.labels, draft.attributes, strict=True) if "cross" not in each]
        if pairs := [pair for pair in combinations(plain, 2) if CROSS.join(pair) not in draft.labels]:
            crossed = self.menu.addMenu(self.translator.tr("Two attributes crossed"))
            for pair in pairs:
                action = crossed.addAction(escape_mnemonic(CROSS.join(pair)))
                action.triggered.connect(partial(self._append, {"cross": list(pair)}))
        estimated = self.menu.addMenu(self.translator.tr("Estimated"))
        for title, attribute in estimate_choices(self).items():
            estimated.addAction(title).triggered.connect(partial(self._append, attribute))
        self.menu.addSeparator()
        for title, name in self.column_choices():
            if data_profile and name not in draft.labels:
                self.menu.addAction(escape_mnemonic(title)).triggered.connect(partial(self._add_column, name))

    def _add_column(self, name: str) -> None:
        if data_profile := self.state.data_profile:
            self._append(data_profile.suggest(name, self.translator))

    def _append(self, attribute: dict[str, Any]) -> None:
        self.state.places["attribute"] = place = len(self.state.draft.attributes)
        self.state.edit(self.state.draft.with_attribute(place, attribute))

    def _edges(self) -> list[float]:
        data_profile, column = self.state.data_profile, self._column
        if is_estimated(self.attribute) or not (data_profile and column and data_profile.can_be_banded(column)):
            return []
        return data_profile.edges(column, self.attribute.get("groups", {}))

    def _band(self, banded: bool) -> None:
        if (data_profile := self.state.data_profile) and self._column and banded != bool(self._edges()):
            if banded:
                self._set_edges(data_profile.first_edges(self._column))
            else:
                self._change(groups=None, reference=None)

    def _typed_edges(self) -> str | None:
        return "; ".join(show_number(edge, self.translator) for edge in self._edges()) or None

    def _type_edges(self, text: str) -> None:
        edges = [read_number(item, self.translator, percent=self.percent_in(self._column)) for item in split_list(text)]
        if edges and all(isinstance(edge, int | float) for edge in edges):
            return self._set_edges([float(edge or 0) for edge in edges])
        return self.state.fail(FairDeskError(say("draft.edges"), f"attribute.{self.index}.edges"))

    def _set_edges(self, edges: list[float]) -> None:
        if (data_profile := self.state.data_profile) and self._column and edges:
            self._put(data_profile.banded(self.attribute, edges, self.translator))
        self.load()

    def _edit(self) -> None:
        values = self._grouped.values if self._grouped else []
        GroupEditor(self, self.translator, self.attribute, values, self._put).open()

    def _draw(self) -> None:
        if (data_profile := self.state.data_profile) and (column := self._column):
            self.histogram.show_bands(*data_profile.histogram(column), self._edges(), data_profile.is_whole(column))

    def _list_groups(self) -> None:
        sizes = list(self._grouped.sizes.items()) if self._grouped else []
        parts = []
        for index, (name, rows) in enumerate(sizes[:GROUPS_LISTED]):
            shown = self.translator.tr("to estimate") if name == UNKNOWN and is_estimated(self.attribute) else name
            shown = self.fontMetrics().elidedText(shown, Qt.TextElideMode.ElideRight, NAME_WIDTH)
            text = re.sub(r"\s", "&nbsp;", escape(self.translator.tr("{group} ({rows:count})", group=shown, rows=rows)))
            parts.append(f'<span style="color:{GREY if name == UNKNOWN else colour_at(index)}">■</span>&nbsp;{text}')
        problem = f'<span style="color:{text_colour("error")}">{escape(self._group_error)}</span>'
        self.sizes.setText("&nbsp; ".join([*parts, "…" * (len(sizes) > GROUPS_LISTED)]) if sizes else problem)


def estimate_choices(form: Form) -> dict[str, Settings]:
    """The attributes on offer, by their titles. Each has a free name, and the columns whose headings fit."""
    tr, columns = form.translator.tr, form.column_names()
    data_profile = form.state.data_profile
    sources = suggested_sources(columns, columns_of_names(data_profile.table) if data_profile else ())
    first_name = {"first_name": sources["first_name"]} if "first_name" in sources else {}

    def named(name: str) -> Settings:
        return {"name": tr("{name}, estimated", name=name) if name in form.state.draft.labels else name}

    choices = {
        tr("Race, from names and places"): named("race") | {"estimate": "race", **sources, "reference": RACES[0]},
        tr("Sex, from first names"): named("sex") | {"estimate": "sex", **first_name, "reference": "men"},
        tr("From probabilities in the file"): named("race") | {"probabilities": suggested_probabilities(columns)},
    }
    lawful = data_profile and data_profile.profile.may_estimate_race
    return {title: each for title, each in choices.items() if lawful or each.get("estimate") == "sex"}


def about_estimate(attribute: Settings, translator: Translator) -> str:
    tr = translator.tr
    about = {
        "race": tr("Race is estimated from names and places, with US Census tables. Nothing leaves this computer."),
        "sex": tr("Sex is estimated from first names, with US Census tables. Nothing leaves this computer."),
        None: tr("Each group has a column of probabilities. What they leave of 1 is unknown."),
    }
    return about.get(attribute.get("estimate"), "") if is_estimated(attribute) else ""
