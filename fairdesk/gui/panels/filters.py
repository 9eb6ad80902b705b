"""The row filters, one for each filtered column."""

from functools import partial
from typing import Any

from PySide6.QtWidgets import QLineEdit, QWidget

from fairdesk.engine.session.data_profile import MOST_CODES
from fairdesk.gui.form import Form
from fairdesk.gui.widgets.basic import by_name, hbox, label, remove_button, tooltip, vbox
from fairdesk.gui.widgets.multi_select import MultiSelect
from fairdesk.gui.widgets.pickers import Picker

KEEP = ("data", "keep")


class Filters(QWidget):
    def __init__(self, form: Form) -> None:
        super().__init__()
        self._form = form
        self._containers: list[QWidget] = []
        self.fields: dict[str, MultiSelect | QLineEdit] = {}
        self.column_picker = Picker(self._add)
        self._layout = vbox(self, hbox(form.translator.tr("Filter rows by"), self.column_picker))

    def load(self) -> None:
        form = self._form
        keep: dict[str, Any] = form.get(*KEEP, default={})
        others = by_name(name for name in form.column_names("number", "text") if name not in keep)
        self.column_picker.set_choices([(form.translator.tr("(choose a column)"), None), *others], None)
        kinds = {name: QLineEdit if isinstance(rule, str) else MultiSelect for name, rule in keep.items()}
        if kinds != {name: type(field) for name, field in self.fields.items()}:
            while self._containers:
                self._containers[-1].hide()
                self._containers.pop().deleteLater()
            self.fields = {name: self._add_field(name, kind is MultiSelect) for name, kind in kinds.items()}
        for name, field in self.fields.items():
            if isinstance(field, MultiSelect):
                field.set_choices(form.value_choices(name, (*KEEP, name)), keep[name])
            elif not field.isModified():
                field.setText(keep[name])

    def _add_field(self, name: str, listed: bool) -> MultiSelect | QLineEdit:
        tr, keep = self._form.translator.tr, partial(self._form.state.set, (*KEEP, name))
        field = MultiSelect(keep, "") if listed else QLineEdit()
        if isinstance(field, QLineEdit):
            field.setToolTip(tooltip(tr("A rule, such as <35, >=25 <40 or 10-20.")))
            field.editingFinished.connect(lambda: keep(field.text().strip()))
        field.setAccessibleName(name)
        remove = remove_button(lambda: keep(None), tr("Remove this filter"))
        self._containers.append(hbox(label(name), field, remove))
        self._layout.addWidget(self._containers[-1])
        return field

    def _add(self, name: str | None) -> None:
        """A new filter starts by keeping every value."""
        if name and (data_profile := self._form.state.data_profile):
            summary = data_profile.summaries[name]
            by_rule = summary.min is not None and summary.distinct > MOST_CODES
            rule = f">={summary.min:.15g}" if by_rule else [value for value, _ in data_profile.values(name)]
            self._form.state.set((*KEEP, name), rule)
