"""A few lines of large figures."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QLabel, QWidget

from fairdesk.engine.display.view import View
from fairdesk.engine.i18n import Translator, say
from fairdesk.gui.theme import colours
from fairdesk.gui.widgets.basic import label, tooltip

FIGURE_SCALE, STRESSED = 1.25, 2


class FigureTable(QWidget):
    """The first column names each line. The third is in the accent colour."""

    def __init__(self, translator: Translator) -> None:
        super().__init__()
        self._translator, self._labels = translator, dict[tuple[int, int], QLabel]()
        self._layout = QGridLayout(self)
        self._layout.setHorizontalSpacing(16)
        self._layout.setContentsMargins(0, 0, 0, 0)
        self._layout.setColumnStretch(0, 1)

    def fill(self, view: View) -> None:
        render = self._translator.render
        texts = {(0, column): (render(say(key)), "") for column, key in enumerate(view.headings) if column}
        for row, line in enumerate(view.lines, 1):
            for column, each in enumerate(line):
                texts[row, column] = each.render(self._translator), render(each.note) if each.note else ""
        for place in texts.keys() | self._labels.keys():
            text, tip = texts.get(place, ("", ""))
            self._label(*place).setText(text)
            self._label(*place).setToolTip(tooltip(tip))

    def _label(self, row: int, column: int) -> QLabel:
        if (row, column) not in self._labels:
            is_figure = bool(row and 0 < column <= STRESSED)
            made = label(scale=FIGURE_SCALE if is_figure else 1.0, bold=is_figure, tone="" if is_figure else "muted")
            if is_figure and column == STRESSED:
                made.setStyleSheet(f"color: {colours().accent}")
            if column:
                made.setWordWrap(False)
                made.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
            self._layout.addWidget(made, row, column)
            self._labels[row, column] = made
        return self._labels[row, column]
