"""The dialog that names an attribute's groups."""

from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QLineEdit,
    QScrollArea,
    QWidget,
)

from fairdesk.engine.base import Translator
from fairdesk.engine.study.cells import REST, UNKNOWN
from fairdesk.gui.form import Put, value_label
from fairdesk.gui.widgets.basic import label, vbox
from fairdesk.session.regrouping import Settings, regrouped, renamed

Values = list[tuple[str, int, str]]


class GroupEditor(QDialog):
    def __init__(self, parent: QWidget, translator: Translator, attribute: Settings, values: Values, done: Put) -> None:
        super().__init__(parent)
        self._translator, self._attribute, self._values, self._done = translator, attribute, values, done
        self._form, tr = QFormLayout(container := QWidget()), translator.tr
        self.name = QLineEdit(attribute.get("name", ""), placeholderText=attribute["column"])
        self._form.addRow(tr("Name of the attribute"), self.name)
        rules = attribute.get("groups", {})
        banded = any(isinstance(rule, str) and rule != REST for rule in rules.values())
        self.bands = {name: self._band(name, rule) for name, rule in rules.items()} if banded else {}
        self.combos = {} if banded else {value: self._combo(value, rows, group) for value, rows, group in values}
        scroll = QScrollArea(widgetResizable=True)
        scroll.setWidget(container)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel)
        buttons.accepted.connect(self._on_ok)
        buttons.rejected.connect(self.reject)
        if banded:
            advice = tr("Each band has a name and a rule, such as <35, >=25 <40 or 10-20.")
        else:
            advice = tr("Choose or type each value's group. Values with the same group are counted together.")
        self.error_label = label(tone="error")
        vbox(self, label(advice), scroll, self.error_label, buttons).unsetContentsMargins()
        self.setWindowTitle(tr("Groups"))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(520, 440)

    def _band(self, name: str, rule: Any) -> tuple[QLineEdit, QLineEdit]:
        fields = QLineEdit(name), QLineEdit(rule if isinstance(rule, str) else "; ".join(map(str, rule)))
        fields[1].setEnabled(isinstance(rule, str))
        self._form.addRow(*fields)
        return fields

    def _combo(self, value: str, rows: int, group: str) -> QComboBox:
        box = QComboBox(editable=True)
        box.addItems(list(dict.fromkeys([*(each for _, _, each in self._values), UNKNOWN])))
        box.setCurrentText(group)
        box.setAccessibleName(value)
        self._form.addRow(label(value_label(self._translator, value, rows)), box)
        return box

    def _on_ok(self) -> None:
        attribute = self._attribute | {"name": self.name.text().strip()}
        if self.bands:
            bands = {
                old: (name.text().strip(), rule.text().strip() if rule.isEnabled() else None)
                for old, (name, rule) in self.bands.items()
            }
            if len({name for name, _ in bands.values()} - {""}) < len(bands):
                return self.error_label.setText(self._translator.tr("Give each band a name of its own."))
            attribute = renamed(attribute, bands)
        else:
            moves = {value: box.currentText().strip() or UNKNOWN for value, box in self.combos.items()}
            attribute = regrouped(attribute, self._values, moves)
        self._done({key: value for key, value in attribute.items() if value not in ("", None, [], {})})
        return self.accept()
