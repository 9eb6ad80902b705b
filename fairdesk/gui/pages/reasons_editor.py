"""A dialog for the lender's own wording of each reason for a refusal."""

from collections.abc import Mapping

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QFormLayout, QFrame, QLabel, QLineEdit, QScrollArea, QWidget

from fairdesk.engine.i18n import Translator
from fairdesk.engine.study.cells import cell_key
from fairdesk.gui.widgets.basic import button, hbox, label, vbox


class ReasonsEditor(QDialog):
    def __init__(self, owner: QWidget, translator: Translator, columns: list[str], wording: Mapping[str, str]) -> None:
        super().__init__(owner)
        tr, keys = translator.tr, set(map(cell_key, columns))
        self._others = {name: text for name, text in wording.items() if cell_key(name) not in keys}
        given = {cell_key(name): text for name, text in wording.items()}
        self.lines = {name: QLineEdit(given.get(cell_key(name), ""), placeholderText=name) for name in columns}
        form = QFormLayout(fields := QWidget())
        for name, line in self.lines.items():
            line.setAccessibleName(name)
            form.addRow(QLabel(name, textFormat=Qt.TextFormat.PlainText), line)
        scroll = QScrollArea(widgetResizable=True)
        scroll.setFrameShape(QFrame.Shape.NoFrame)
        scroll.setWidget(fields)
        lead = label()
        lead.setText(tr("What an applicant is told when this input counts against them. It is saved with the policy."))
        self.keep = button(tr("Keep this wording"), self.accept)
        self.keep.setDefault(True)
        buttons = hbox(None, button(tr("Cancel"), self.reject), self.keep)
        vbox(self, lead, scroll, buttons, stretch=scroll).setContentsMargins(12, 12, 12, 12)
        self.setWindowTitle(tr("Reasons for a refusal"))
        self.resize(720, min(640, 150 + 34 * len(columns)))

    def wording(self) -> dict[str, str]:
        return self._others | {name: text for name, line in self.lines.items() if (text := line.text().strip())}
