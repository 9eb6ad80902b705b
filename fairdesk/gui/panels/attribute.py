"""The protected attributes: which column, which groups, and which of them is the reference."""

from functools import partial
from html import escape
from itertools import combinations
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMenu

from fairdesk.engine.errors import FairDeskError
from fairdesk.engine.i18n import Translator, say
from fairdesk.engine.session.data_profile import GroupPreview
from fairdesk.engine.study.cells import UNKNOWN
from fairdesk.engine.study.schema import CROSS
from fairdesk.gui.form import Form, Row, read_number, show_number, split_list
from fairdesk.gui.frame import theme
from fairdesk.gui.panels.group_editor import GroupEditor
from fairdesk.gui.ticks import Ticks
from fairdesk.gui.widgets import Picker, button, ink, label, side_by_side, small_button, unmarked
from fairdesk.gui.workspace import Workspace
from fairdesk.plots.histogram import Histogram
from fairdesk.plots.style import GREY, colour_at

GROUPS_LISTED = 12


class AttributePanel(Form):
    def __init__(self, workspace: Workspace, translator: Translator) -> None:
        super().__init__(workspace, translator)
        tr, self.place = translator.tr, 0
        self._grouped: GroupPreview | None = None
        self._trouble = ""
        self.picker, self.menu = Picker(self._pick), QMenu(self)
        self.picker.setAccessibleName(tr("Attribute"))
        self.menu.aboutToShow.connect(self._list_columns)
        add = button(tr("Add"), lambda: None, tr("Compare the groups of another column, or cross two attributes."))
        add.setMenu(self.menu)
        self.remove = small_button("✕", lambda: self._put(None), tr("Remove this attribute"))
        chooser = side_by_side(self.picker, self.remove, add)
        self.add("", chooser, lambda: ("attribute", self.place, "column"), self._list_attributes)
        self.histogram = Histogram(translator, theme())
        self.histogram.moved.connect(self._cut_at)
        tip = tr("Drag a line to move the limit between two bands. Double-click to add a line, or to remove one.")
        self.add("", self.histogram, load=self._draw, tip=tip, shown=self._edges)
        self.sizes = label()
        self.sizes.setTextFormat(Qt.TextFormat.RichText)
        self.add(
            "",
            self.sizes,
            lambda: ("attribute", self.place, "groups"),
            self._list_groups,
            shown=lambda: self._grouped or self._trouble,
        )
        self._band_rows()
        self.reference = Picker(lambda group: self._change(reference=group))
        tip = tr("The group that the others are compared with.")
        self.add(
            tr("Reference"),
            self.reference,
            lambda: ("attribute", self.place, "reference"),
            self._list_references,
            tip,
            lambda: self.attribute,
        )
        self.unknown = Ticks(lambda values: self._change(unknown=values), tr("(empty, or in no group)"))
        tip = tr(
            "Values that do not say which group an applicant is in. They form the group unknown, which is shown too."
        )
        self.add(
            tr("Unknown is"),
            self.unknown,
            lambda: ("attribute", self.place, "unknown"),
            self._list_unknown,
            tip,
            lambda: self._column,
        )

    def _band_rows(self) -> None:
        tr = self.translator.tr
        self.line(
            tr("Bands begin at"),
            lambda: ("attribute", self.place, "edges"),
            tip=tr("The lowest value of each band but the first, parted by semicolons."),
            shown=self._edges,
            get=lambda: "; ".join(show_number(edge, self.translator) for edge in self._edges()) or None,
            put=self._type_edges,
        )
        self.banded = Picker(self._band)
        self.edit = button(tr("Names…"), self._edit, tr("Name the groups, merge values, or write each band's rule."))
        ways = [(tr("by value"), False), (tr("in bands"), True)]

        def load() -> None:
            data_profile = self.workspace.data_profile
            self.banded.offer(ways, bool(self._edges()))
            self.banded.setEnabled(bool(data_profile and data_profile.can_be_banded(self._column or "")))

        self.add(tr("Groups"), side_by_side(self.banded, self.edit), load=load, shown=lambda: self._column)

    @property
    def attribute(self) -> dict[str, Any]:
        return dict(self.get("attribute", self.place, default={}))

    @property
    def _column(self) -> str | None:
        data_profile = self.workspace.data_profile
        found = data_profile.table.find(self.attribute.get("column", "")) if data_profile else None
        return found.name if found is not None and "column" in self.attribute else None

    def load(self) -> None:
        draft, data_profile, error = self.workspace.draft, self.workspace.data_profile, self.workspace.error
        steps = (error.setting or "").split(".") if error else []
        if steps[:1] == ["attribute"] and steps[1:] and steps[1].isdigit():
            self.place = int(steps[1])
        self.place = max(0, min(self.place, len(draft.attributes) - 1))
        self._grouped, self._trouble = None, ""
        try:
            if data_profile and self._column:
                self._grouped = data_profile.grouped(self.attribute, f"attribute.{self.place}")
        except FairDeskError as trouble:
            self._trouble = self.translator.render(trouble.message)
        super().load()

    def complain(self, row: Row, text: str) -> None:
        if not self._trouble or self._trouble not in text:
            super().complain(row, text)

    def _pick(self, place: int) -> None:
        self.place, self.workspace.error = place, None
        self.workspace.settings_changed.emit()
        if self.attribute:
            self.workspace.select(attribute=self.workspace.draft.labels[place])

    def _list_attributes(self) -> None:
        labels = self.workspace.draft.labels
        choices = [(name, place) for place, name in enumerate(labels)]
        if len(labels) > 1:
            choices = [
                (
                    self.translator.tr("{name}  ({place} of {count})", name=name, place=place + 1, count=len(labels)),
                    place,
                )
                for name, place in choices
            ]
        self.picker.offer(choices or [(self.translator.tr("(add an attribute)"), 0)], self.place)
        self.remove.setEnabled(bool(labels))

    def _list_columns(self) -> None:
        data_profile, draft = self.workspace.data_profile, self.workspace.draft
        self.menu.clear()
        plain = [name for name, each in zip(draft.labels, draft.attributes, strict=True) if "column" in each]
        if pairs := [pair for pair in combinations(plain, 2) if CROSS.join(pair) not in draft.labels]:
            crossed = self.menu.addMenu(self.translator.tr("Two attributes crossed"))
            for pair in pairs:
                crossed.addAction(unmarked(CROSS.join(pair))).triggered.connect(
                    partial(self._append, {"cross": list(pair)})
                )
            self.menu.addSeparator()
        for name in self.column_names("number", "text"):
            if data_profile and name not in draft.labels:
                self.menu.addAction(unmarked(name)).triggered.connect(partial(self.add_column, name))

    def add_column(self, name: str) -> None:
        if data_profile := self.workspace.data_profile:
            self._append(data_profile.suggest(name, self.translator))

    def _append(self, attribute: dict[str, Any]) -> None:
        self.place = len(self.workspace.draft.attributes)
        self._put(attribute)

    def _put(self, attribute: dict[str, Any] | None) -> None:
        if attribute or self.attribute:
            self.workspace.edit(self.workspace.draft.with_attribute(self.place, attribute))

    def _change(self, **changes: Any) -> None:
        self._put({key: value for key, value in (self.attribute | changes).items() if value not in (None, [], {})})

    def _edges(self) -> list[float]:
        data_profile, column = self.workspace.data_profile, self._column
        if not (data_profile and column and data_profile.can_be_banded(column)):
            return []
        return data_profile.edges(column, self.attribute.get("groups", {}))

    def _band(self, banded: bool) -> None:
        if (data_profile := self.workspace.data_profile) and self._column and banded != bool(self._edges()):
            self._cut_at(data_profile.first_edges(self._column)) if banded else self._change(
                groups=None, reference=None
            )

    def _type_edges(self, text: str) -> None:
        edges = [read_number(item, self.translator) for item in split_list(text)]
        if edges and all(isinstance(edge, int | float) for edge in edges):
            return self._cut_at([float(edge or 0) for edge in edges])
        return self.workspace.fail(FairDeskError(say("draft.edges"), f"attribute.{self.place}.edges"))

    def _cut_at(self, edges: list[float]) -> None:
        if (data_profile := self.workspace.data_profile) and self._column and edges:
            self._put(data_profile.banded(self.attribute, edges, self.translator))
        self.load()

    def _edit(self) -> None:
        values = self._grouped.values if self._grouped else []
        GroupEditor(self, self.translator, self.attribute, values, self._put).open()

    def _draw(self) -> None:
        if (data_profile := self.workspace.data_profile) and self._column:
            self.histogram.show_bands(
                *data_profile.histogram(self._column), self._edges(), data_profile.is_whole(self._column)
            )

    def _list_groups(self) -> None:
        sizes = list(self._grouped.sizes.items()) if self._grouped else []
        parts = [
            f'<span style="color:{GREY if name == UNKNOWN else colour_at(place)}">■</span>&nbsp;'
            + escape(self.translator.tr("{group} ({rows:count})", group=name, rows=rows)).replace(
                " ", "&nbsp;" if len(name) < 25 else " "
            )
            for place, (name, rows) in enumerate(sizes[:GROUPS_LISTED])
        ]
        trouble = f'<span style="color:{ink("error")}">{escape(self._trouble)}</span>'
        self.sizes.setText(" &nbsp;".join([*parts, "…" * (len(sizes) > GROUPS_LISTED)]) if sizes else trouble)

    def _list_references(self) -> None:
        data_profile, draft = self.workspace.data_profile, self.workspace.draft
        try:
            names = data_profile.group_names(draft, draft.labels[self.place]) if data_profile else []
        except FairDeskError:
            names = []
        reference = self.attribute.get("reference")
        choices = [
            (self.translator.tr("(the largest group)"), None),
            *((name, name) for name in names if name != UNKNOWN),
        ]
        self.reference.offer(choices, None if reference is None else str(reference))

    def _list_unknown(self) -> None:
        ticked = self.attribute.get("unknown", [])
        self.unknown.offer(self.value_choices(self._column or "", ticked), ticked)
