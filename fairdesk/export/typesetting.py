"""Sets a report's blocks as strips, and those on pages. Text is never read as HTML, and any thread may do it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QImage, QPainter, QTextLayout, QTextOption

from fairdesk.engine.exhibits import document as page
from fairdesk.engine.exhibits.document import FINDING_COLOURS, TEXT_STYLES, Block, Figure, ReportTable, Style, Text
from fairdesk.engine.exhibits.layout import KEPT_WHOLE, column_widths, figure_size
from fairdesk.plots.typeface import FAMILY

DOTS = 10
"""Dots per point. Qt rounds font sizes to whole dots."""
LINES_IN_A_STRIP = 30
CODE_FAMILIES = [page.CODE_FONT, "Liberation Mono", "DejaVu Sans Mono"]
# A sentence, and its width in ems in Arial.
_SAMPLE, _SAMPLE_EMS = "good applicants are approved 12.5 points less often", 22.57

Mark = Callable[[QPainter], None]


@dataclass(frozen=True)
class Strip:
    """A line, row or figure that is never split across pages. `heading` is repeated if it starts a page."""

    height: float
    marks: Sequence[Mark] = ()
    before: float = 0
    after: float = 0
    with_next: bool = False
    heading: "Strip | None" = None
    section: str = ""
    """The title of the section that it opens."""


def paginate(strips: Sequence[Strip | None], room: float) -> list[list[tuple[float, Strip]]]:
    """The (top, strip) pairs of each page. None is a page break."""
    pages: list[list[tuple[float, Strip]]] = [[]]
    top, keep = 0.0, False
    for place, strip in enumerate(strips):
        needed = 0.0 if strip is None else strip.before + strip.height if keep else _kept_height(strips, place)
        if pages[-1] and (strip is None or top + needed > room):
            pages.append([])
            top = 0.0
            if strip and strip.heading:
                pages[-1].append((top, strip.heading))
                top += strip.heading.height
        if strip:
            top += strip.before if pages[-1] else 0
            pages[-1].append((top, strip))
            top += strip.height + strip.after
        keep = bool(strip and strip.with_next)
    return [placed for placed in pages if placed]


def _kept_height(strips: Sequence[Strip | None], place: int) -> float:
    height = 0.0
    while place < len(strips) and (strip := strips[place]):
        height += strip.before + strip.height
        if not strip.with_next:
            break
        height, place = height + strip.after, place + 1
    return height


class Typesetter:
    def __init__(self) -> None:
        # A wider font than Arial is scaled down, so that the first page's estimated height holds.
        sample = QFontMetricsF(_font("body", 100)).horizontalAdvance(_SAMPLE)
        shrink = min(1.0, 100 * _SAMPLE_EMS / (sample or 1))
        self.fonts = {style: _font(style, look.size * DOTS * shrink) for style, look in TEXT_STYLES.items()}
        self.metrics = {style: QFontMetricsF(font) for style, font in self.fonts.items()}

    def strips(self, block: Block) -> Sequence[Strip | None]:
        if isinstance(block, Text):
            return self._paragraph(block)
        if isinstance(block, ReportTable):
            return self._table(block)
        if isinstance(block, Figure):
            return [Strip(figure_size(block)[1], [partial(_draw_figure, block)], after=page.AFTER_TABLE)]
        return [None]

    def footer(self, footer: str, label: str) -> Strip:
        room = page.WIDTH - self._width(label, "small")
        footer = self.metrics["small"].elidedText(footer, Qt.TextElideMode.ElideRight, (room - 12) * DOTS)
        return Strip(0, [self._words(footer, "small", 0, 0), self._words(label, "small", room, 0)])

    def entry(self, title: str, number: str) -> Strip:
        """A line of the contents."""
        left = page.WIDTH - self._width(number, "body")
        marks = [self._words(title, "body", 0, 0), self._words(number, "body", left, 0)]
        return Strip(TEXT_STYLES["body"].leading, marks, after=1)

    def _width(self, words: str, style: Style) -> float:
        return self.metrics[style].horizontalAdvance(words) / DOTS

    def _wrap(self, text: Text, room: float) -> Iterator[str]:
        option = QTextOption()
        option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
        for paragraph in text.text.split("\n"):
            if self._width(paragraph, text.style) <= room:
                yield paragraph
                continue
            layout = QTextLayout(paragraph, self.fonts[text.style])
            layout.setTextOption(option)
            # Qt counts in UTF-16.
            units = paragraph.encode("utf-16-le")
            layout.beginLayout()
            while (line := layout.createLine()).isValid():
                line.setLineWidth(room * DOTS)
                start = 2 * line.textStart()
                yield units[start : start + 2 * line.textLength()].decode("utf-16-le").rstrip(" ")
            layout.endLayout()

    def _words(self, words: str, style: Style, left: float, top: float, colour: str | None = None) -> Mark:
        look = TEXT_STYLES[style]

        def draw(painter: QPainter) -> None:
            painter.setFont(self.fonts[style])
            painter.setPen(QColor(f"#{colour or look.colour}"))
            painter.drawText(QPointF(left * DOTS, (top + look.size) * DOTS), words)

        return draw

    def _paragraph(self, text: Text) -> list[Strip]:
        look = TEXT_STYLES[text.style]
        lines = list(self._wrap(text, page.WIDTH - look.indent))
        strips = []
        for place, line in enumerate(lines):
            first, last = place == 0, place == len(lines) - 1
            marks = [self._words(line, text.style, look.indent, 0)]
            if text.style == "bullet" and first:
                marks.insert(0, self._words("•", text.style, 1, 0, FINDING_COLOURS.get(text.finding)))
            if text.style == "quote":
                marks.append(partial(_shade, 2, 0, 1.5, look.leading, page.RULE))
            # Avoid widows and orphans.
            keep = text.with_next or text.style in page.HEADINGS or (not last and (first or place == len(lines) - 2))
            section = text.text if first and text.style == "section" else ""
            strips.append(Strip(look.leading, marks, look.before * first, look.after * last, keep, section=section))
        return strips

    def _table(self, table: ReportTable) -> list[Strip]:
        widths = column_widths(table, self._width)
        heading, *_ = strips = list(self._row(table.headings, table, widths))
        strips += [replace(strip, heading=heading) for line in table.lines for strip in self._row(line, table, widths)]
        whole = sum(strip.height for strip in strips) <= KEPT_WHOLE
        kept_rows = range(len(strips)) if whole else (0, 1, len(strips) - 2)
        *rest, last = strips
        kept = [replace(strip, with_next=place in kept_rows) for place, strip in enumerate(rest)]
        return [*kept, replace(last, after=page.AFTER_TABLE, with_next=table.with_next)]

    def _row(self, line: Sequence[Text], table: ReportTable, widths: Sequence[float]) -> Iterator[Strip]:
        """One strip, or several if a cell is long enough to need a page break."""
        leading, is_heading = TEXT_STYLES[line[0].style].leading, line is table.headings
        cells = [list(self._wrap(text, width - 2 * page.PAD_ACROSS)) for text, width in zip(line, widths, strict=True)]
        deepest = max(map(len, cells))
        for start in range(0, deepest, LINES_IN_A_STRIP):
            height = min(LINES_IN_A_STRIP, deepest - start) * leading + 2 * page.PAD_DOWN
            height = max(height, page.SIGNING_ROOM) if table.to_sign and not is_heading else height
            marks: list[Mark] = [partial(_shade, 0, 0, page.WIDTH, height, page.SHADE)] if is_heading else []
            for across, (text, lines) in enumerate(zip(line, cells, strict=True)):
                for down, words in enumerate(lines[start : start + LINES_IN_A_STRIP]):
                    spare = widths[across] - 2 * page.PAD_ACROSS - self._width(words, text.style)
                    left = sum(widths[:across]) + page.PAD_ACROSS + spare * table.right_aligned[across]
                    top = page.PAD_DOWN + down * leading
                    marks.append(self._words(words, text.style, left, top, FINDING_COLOURS.get(text.finding)))
            if start + LINES_IN_A_STRIP >= deepest:
                marks.append(partial(_shade, 0, height - 0.5, page.WIDTH, 0.5, page.RULE))
            yield Strip(height, marks)


def _font(style: Style, dots: float) -> QFont:
    font = QFont()
    font.setFamilies(CODE_FAMILIES if style == "code" else [FAMILY])
    font.setPixelSize(round(dots))
    font.setBold(TEXT_STYLES[style].bold)
    font.setItalic(style == "quote")
    font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    # A ligature would keep a reader's search from finding "file".
    font.setFeature(QFont.Tag("liga"), 0)
    font.setFeature(QFont.Tag("calt"), 0)
    return font


def _shade(left: float, top: float, width: float, height: float, colour: str, painter: QPainter) -> None:
    painter.fillRect(QRectF(left * DOTS, top * DOTS, width * DOTS, height * DOTS), QColor(f"#{colour}"))


def _draw_figure(figure: Figure, painter: QPainter) -> None:
    width, height = figure_size(figure)
    place = QRectF((page.WIDTH - width) / 2 * DOTS, 0, width * DOTS, height * DOTS)
    painter.drawImage(place, QImage.fromData(figure.png))
