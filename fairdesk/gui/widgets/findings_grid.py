"""The grid of findings: a button for each attribute and measure, marked by shape as well as colour."""

from PySide6.QtCore import QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QFont, QFontMetrics, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QAbstractButton, QGridLayout, QLabel, QSizePolicy, QWidget

from fairdesk.engine.base import Message, Translator, say
from fairdesk.engine.report.grid import Cell, Grid
from fairdesk.engine.stats.judgements import Judgement
from fairdesk.gui.theme import colours
from fairdesk.gui.widgets.basic import label, text_colour, tooltip

PAD, MARK, FIGURE_SCALE, WIDEST_NAME, ROOMY = 10, 12, 1.3, 120, 130
Place = tuple[str, str]
"""An attribute and a measure."""


FEWEST_ACROSS, WINDOW_PER_COLUMN = 5, 190
"""Before the columns wrap: so many, or one for so many pixels of the window's width."""


class CellButton(QAbstractButton):
    def __init__(self) -> None:
        super().__init__(checkable=True)
        self._lines = ("", "", "")
        self._finding: Judgement | None = None
        self._large = QFont(self.font())
        self._large.setPointSizeF(FIGURE_SCALE * self._large.pointSizeF())
        self._large.setBold(True)
        self.setSizePolicy(QSizePolicy.Policy.MinimumExpanding, QSizePolicy.Policy.Fixed)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)

    def fill(self, cell: Cell | Message, translator: Translator) -> None:
        render = translator.render
        judgement = cell.finding.judgement if isinstance(cell, Cell) else "not_measurable"
        if isinstance(cell, Cell):
            lines = render(cell.figure), render(cell.direction), translator.format_field(cell.who, "")
            finding = say(f"finding.{judgement}") if judgement else say("lead.is_unjudged")
            words = translator.tr("{gap}: {finding}", gap=cell.words(), finding=finding)
        else:
            lines, words = ("", "", render(say("finding.not_measurable"))), render(cell)
        self._lines, self._finding = lines, judgement
        self.setText(words)
        self.setVisible(isinstance(cell, Cell) or cell.key != "grid.redlining.needs")
        self.setToolTip(tooltip(words))
        self.update()

    def sizeHint(self) -> QSize:
        """Wide enough for the figure in bold at the usual size, in steps, so that the slider seldom moves the grid."""
        needed = round(1.2 * self.fontMetrics().horizontalAdvance(self._lines[0])) + PAD + MARK + 13
        return QSize(-(-needed // 10) * 10, QFontMetrics(self._large).height() + self.fontMetrics().height() + PAD + 4)

    def paintEvent(self, event: QPaintEvent) -> None:
        own, (figure, direction, group), ink = colours(), self._lines, QColor(text_colour(self._finding))
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            lit = self.isChecked() or self.hasFocus() or self.underMouse()
            painter.setPen(QPen(QColor(own.accent if lit else own.line), 2 if self.isChecked() else 1))
            painter.setBrush(QColor(own.paper if figure else own.stripe))
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(1, 1, -1, -1), 7, 7)
            if not figure:
                painter.setPen(QColor(own.muted))
                painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, group)
                return
            left = PAD + MARK + 7
            room = self.width() - left - 6
            font = QFont(self._large if room >= ROOMY else self.font())
            font.setBold(True)
            fit = 0.95 * room / QFontMetrics(font).horizontalAdvance(whole := f"{figure} {direction}")
            font.setPointSizeF(max(self.font().pointSizeF(), min(1, fit) * font.pointSizeF()))
            if QFontMetrics(font).horizontalAdvance(whole) <= room:
                figure = whole
            else:
                group = f"{direction} · {group}"
            height = QFontMetrics(self._large).height()
            self._mark(painter, QRectF(PAD, 6 + (height - MARK) / 2, MARK, MARK), ink)
            painter.setFont(font)
            painter.setPen(ink if self._finding == "material" else QColor(own.ink))
            painter.drawText(QRectF(left, 6, room, height), Qt.AlignmentFlag.AlignVCenter, figure)
            painter.setFont(self.font())
            painter.setPen(QColor(own.muted))
            left, room = (left, room) if room >= ROOMY else (PAD, room + left - PAD)
            short = self.fontMetrics().elidedText(group, Qt.TextElideMode.ElideRight, room)
            painter.drawText(QRectF(left, 6 + height, room, self.fontMetrics().height()), short)

    def _mark(self, painter: QPainter, box: QRectF, ink: QColor) -> None:
        """Draw the mark: full if material, a diamond if inconclusive, empty if within its threshold, or else round."""
        painter.setPen(QPen(ink, 1.4))
        painter.setBrush(ink if self._finding == "material" else Qt.BrushStyle.NoBrush)
        if self._finding == "inconclusive":
            painter.drawPolygon([box.center() + QPointF(*x) * 0.6 * MARK for x in ((0, 1), (1, 0), (0, -1), (-1, 0))])
        else:
            (painter.drawRect if self._finding else painter.drawEllipse)(box)


class FindingsGrid(QWidget):
    picked = Signal(str, str)

    def __init__(self, translator: Translator) -> None:
        super().__init__()
        self._translator, self._shape = translator, (frozenset[str](), tuple[str, ...](), 0)
        self.cells: dict[Place, CellButton] = {}
        self._layout = QGridLayout(self)
        self._layout.setSpacing(6)
        self._layout.setContentsMargins(0, 0, 0, 0)

    def fill(self, grid: Grid, selected: Place | None) -> None:
        """Show the columns of a grid that have a figure. The rows keep their places while the cut-off is dragged."""
        across = max(FEWEST_ACROSS, self.window().width() // WINDOW_PER_COLUMN)
        if (shape := (frozenset(map(self._translator.label, grid.attributes)), grid.measured, across)) != self._shape:
            self._shape = shape
            self._build(grid, across)
        for (attribute, measure), found in grid.cells.items():
            if cell := self.cells.get((attribute, measure)):
                cell.fill(found, self._translator)
                cell.setChecked((attribute, measure) == selected)

    def _build(self, grid: Grid, across: int) -> None:
        for child in self.findChildren(QWidget, options=Qt.FindChildOption.FindDirectChildrenOnly):
            child.hide()
            child.deleteLater()
        self.cells, render = {}, self._translator.render
        for column in range(1, self._layout.columnCount()):
            self._layout.setColumnStretch(column, 0)
        for place, measure in enumerate(grid.measured):
            band, column = divmod(place, across)
            top = band * (len(grid.attributes) + 1)
            self._layout.addWidget(heading := label(render(grid.title(measure)), tone="muted"), top, column + 1)
            heading.setToolTip(tooltip(render(grid.about(measure))))
            self._layout.setColumnStretch(column + 1, 3)
            for row, attribute in enumerate(grid.attributes, top + 1):
                if not column:
                    name = QLabel(textFormat=Qt.TextFormat.PlainText)
                    name.setToolTip(tooltip(shown := self._translator.label(attribute)))
                    name.setText(name.fontMetrics().elidedText(shown, Qt.TextElideMode.ElideMiddle, WIDEST_NAME))
                    self._layout.addWidget(name, row, 0)
                cell = self.cells[attribute, measure] = CellButton()
                cell.clicked.connect(lambda _=False, place=(attribute, measure): self.picked.emit(*place))
                self._layout.addWidget(cell, row, column + 1)
