"""Which rows to keep: a line for each column that is filtered on."""

from functools import partial
from typing import Any

from PySide6.QtWidgets import QLineEdit, QVBoxLayout, QWidget

from fairdesk.engine.session.data_profile import MOST_CODES
from fairdesk.gui.form import Form
from fairdesk.gui.ticks import Ticks
from fairdesk.gui.widgets import Picker, label, side_by_side, small_button, tooltip

KEEP = ("data", "keep")


class Filters(QWidget):
    def __init__(self, form: Form) -> None:
        super().__init__()
        self._form, self._lines = form, QVBoxLayout(self)
        self._lines.setContentsMargins(0, 0, 0, 0)
        self._holders: list[QWidget] = []
        self.fields: dict[str, Ticks | QLineEdit] = {}
        self.adder = Picker(self._add)
        self._lines.addWidget(side_by_side(form.translator.tr("Filter rows by"), self.adder))

    def load(self) -> None:
        form = self._form
        keep: dict[str, Any] = form.get(*KEEP, default={})
        others = [(name, name) for name in form.column_names("number", "text") if name not in keep]
        self.adder.offer([(form.translator.tr("(choose a column)"), None), *others], None)
        kinds = {name: QLineEdit if isinstance(rule, str) else Ticks for name, rule in keep.items()}
        if kinds != {name: type(field) for name, field in self.fields.items()}:
            while self._holders:
                self._holders[-1].hide()
                self._holders.pop().deleteLater()
            self.fields = {name: self._line(name, kind is Ticks) for name, kind in kinds.items()}
        for name, field in self.fields.items():
            if isinstance(field, Ticks):
                field.offer(form.value_choices(name, keep[name]), keep[name])
            elif not field.isModified():
                field.setText(keep[name])

    def _line(self, name: str, listed: bool) -> Ticks | QLineEdit:
        tr, keep = self._form.translator.tr, partial(self._form.workspace.set, (*KEEP, name))
        field = Ticks(keep, "") if listed else QLineEdit()
        if isinstance(field, QLineEdit):
            field.setToolTip(tooltip(tr("A rule, such as <35, >=25 <40 or 10-20.")))
            field.editingFinished.connect(lambda: keep(field.text().strip()))
        field.setAccessibleName(name)
        self._holders.append(
            side_by_side(label(name), field, small_button("✕", lambda: keep(None), tr("Remove this filter")))
        )
        self._lines.addWidget(self._holders[-1])
        return field

    def _add(self, name: str | None) -> None:
        """A new filter starts by keeping every value."""
        if name and (data_profile := self._form.workspace.data_profile):
            summary = data_profile.summaries[name]
            by_rule = summary.min is not None and summary.distinct > MOST_CODES
            rule = f">={summary.min:.15g}" if by_rule else [value for value, _ in data_profile.values(name)]
            self._form.workspace.set((*KEEP, name), rule)
