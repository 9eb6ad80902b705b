"""Size estimates for a report's blocks. Text is measured without a font, as Word does the layout later."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import pairwise

from fairdesk.engine.exhibits import document as page
from fairdesk.engine.exhibits.document import HEADINGS, TEXT_STYLES, WIDTH, Block, Figure, ReportTable, Style, Text

LONGEST_WORD = 110.0
TALLEST_INTRODUCTION = 70.0
KEPT_WHOLE = 150.0
"""A table up to this height stays on one page."""
# Arial's widths in ems, each class rounded up.
_EMS = {" ijlft.,:;!/[]'|I\u00a0\u202f": 0.28, 'r()-"*': 0.36, "cksvxyzJ": 0.5, "mwMW%@…—": 0.92, "<>=+×": 0.59}
_EMS["■◇□○"] = 0.95


@cache
def _ems(char: str) -> float:
    if known := next((ems for chars, ems in _EMS.items() if char in chars), None):
        return known
    return 1.0 if unicodedata.east_asian_width(char) in "WF" else 0.74 if char.isupper() else 0.56


def estimated_width(words: str, style: Style) -> float:
    look = TEXT_STYLES[style]
    return sum(map(_ems, words)) * look.size * (1.12 if look.bold else 1.03)


def column_widths(table: ReportTable, text_width: Callable[[str, Style], float] = estimated_width) -> list[float]:
    """Fit the longest word of each column, then numbers on one line, then share out the rest."""
    if table.to_sign:
        return [WIDTH / len(table.headings)] * len(table.headings)

    def widest(cells: Iterable[Text], separators: str) -> float:
        parts = (text_width(part, cell.style) for cell in set(cells) for part in re.split(separators, cell.text))
        return max(parts, default=0) + 2 * page.PAD_ACROSS + 1

    columns = list(zip(table.headings, *table.lines, strict=True))
    widths = [min(widest(column, "[ \n]"), LONGEST_WORD) for column in columns]
    bodies = [min(widest(column[1:], "\n"), WIDTH) for column in columns]
    targets = (
        [min(body, LONGEST_WORD if numeric else 60) for body, numeric in zip(bodies, table.right_aligned, strict=True)],
        bodies,
        [widest(column, "\n") for column in columns],
    )
    for target in targets:
        lacking = [max(0.0, wanted - width) for wanted, width in zip(target, widths, strict=True)]
        granted = min(1.0, max(0.0, WIDTH - sum(widths)) / (sum(lacking) or 1))
        widths = [width + granted * lack for width, lack in zip(widths, lacking, strict=True)]
    return [width * WIDTH / sum(widths) for width in widths]


def figure_size(figure: Figure) -> tuple[float, float]:
    """As wide as the page, unless it would then leave no room for the headings above it."""
    scale = min(WIDTH / figure.width, (page.LETTER.room - 150) / figure.height)
    return figure.width * scale, figure.height * scale


def is_legible(figure: Figure) -> bool:
    """False for a plot of so many groups that it would be too small to read."""
    return figure_size(figure)[0] >= 0.6 * WIDTH


def estimated_height(blocks: Iterable[Block]) -> float:
    """Usually an overestimate."""
    height = 0.0
    for block in blocks:
        if isinstance(block, Text):
            look = TEXT_STYLES[block.style]
            height += look.before + _text_height(block, WIDTH - look.indent) + look.after
        elif isinstance(block, ReportTable):
            rooms = [width - 2 * page.PAD_ACROSS for width in column_widths(block)]
            lines = (block.headings, *block.lines)
            row_heights = (max(map(_text_height, line, rooms)) + 2 * page.PAD_DOWN + 0.5 for line in lines)
            least = page.SIGNING_ROOM * block.to_sign
            height += sum(max(each, least) for each in row_heights) + page.AFTER_TABLE
        elif isinstance(block, Figure):
            height += figure_size(block)[1] + page.AFTER_TABLE
    return height


def keep_with_next(blocks: Sequence[Block]) -> Iterator[Block]:
    """Keep a short introduction with the table, figure or heading after it, and a table with its note."""
    opening: list[Text] | None = None
    for block, following in pairwise((*blocks, None, None)):
        if isinstance(block, ReportTable) and isinstance(following, Text) and following.style == "small":
            block = replace(block, with_next=True)
        if opening is not None and isinstance(block, Text) and block.style not in HEADINGS:
            opening.append(block)
            continue
        introduces = isinstance(block, ReportTable | Figure) or (isinstance(block, Text) and block.style == "topic")
        with_next = introduces and estimated_height(opening or ()) <= TALLEST_INTRODUCTION
        yield from (replace(text, with_next=with_next) for text in opening or ())
        yield from (block,) if block else ()
        opening = [] if isinstance(block, Text) and block.style in HEADINGS else None


def _text_height(text: Text, room: float) -> float:
    lines, space = 0, estimated_width(" ", text.style)
    for paragraph in text.text.split("\n"):
        lines, used = lines + 1, -space
        for word in paragraph.split(" "):
            width = estimated_width(word, text.style)
            if used > 0 and used + space + width > room:
                lines, used = lines + 1, -space
            more, used = divmod(used + space + width, max(room, 1.0))
            lines += int(more)
    return lines * TEXT_STYLES[text.style].leading
