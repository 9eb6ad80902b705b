"""How much room a report's blocks take. Word lays a DOCX out later, so text is measured here without a font."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import pairwise

from fairdesk.engine.display import document as page
from fairdesk.engine.display.document import HEADINGS, TEXT_STYLES, WIDTH, Block, ReportTable, Text
from fairdesk.engine.display.figure import Figure

LONGEST_WORD = 110.0
LONGEST_LEAD = 70.0
KEPT_WHOLE = 220.0
"""A table that is no taller than this is not parted between pages."""
# Arial's widths in ems, each class rounded up.
_EMS = {" ijlft.,:;!/[]'|I\u00a0\u202f": 0.28, 'r()-"*': 0.36, "cksvxyzJ": 0.5, "mwMW%@…—": 0.92, "<>=+×": 0.59}


@cache
def _ems(sign: str) -> float:
    if known := next((ems for signs, ems in _EMS.items() if sign in signs), None):
        return known
    return 1.0 if unicodedata.east_asian_width(sign) in "WF" else 0.74 if sign.isupper() else 0.56


def estimated_width(words: str, text: Text) -> float:
    look = TEXT_STYLES[text.style]
    return sum(map(_ems, words)) * look.size * (1.12 if look.bold else 1.03)


def column_widths(table: ReportTable, ruler: Callable[[str, Text], float] = estimated_width) -> list[float]:
    """Each column gets its longest word. Figures are then kept on one line, and the rest share what is left."""
    if table.to_sign:
        return [WIDTH / len(table.headings)] * len(table.headings)

    def widest(cells: Iterable[Text], parted_by: str) -> float:
        parts = (ruler(part, cell) for cell in set(cells) for part in re.split(parted_by, cell.text))
        return max(parts, default=0) + 2 * page.PAD_ACROSS + 1

    columns = list(zip(table.headings, *table.lines, strict=True))
    widths = [min(widest(column, "[ \n]"), LONGEST_WORD) for column in columns]
    bodies = [min(widest(column[1:], "\n"), WIDTH) for column in columns]
    wishes = (
        [min(body, LONGEST_WORD if figures else 60) for body, figures in zip(bodies, table.figures, strict=True)],
        bodies,
        [widest(column, "\n") for column in columns],
    )
    for wish in wishes:
        lacking = [max(0.0, wanted - width) for wanted, width in zip(wish, widths, strict=True)]
        granted = min(1.0, max(0.0, WIDTH - sum(widths)) / (sum(lacking) or 1))
        widths = [width + granted * lack for width, lack in zip(widths, lacking, strict=True)]
    return [width * WIDTH / sum(widths) for width in widths]


def figure_size(figure: Figure) -> tuple[float, float]:
    """As wide as the page, unless it would then leave no room for the headings above it."""
    scale = min(WIDTH / figure.width, (page.HEIGHT - 150) / figure.height)
    return figure.width * scale, figure.height * scale


def is_legible(figure: Figure) -> bool:
    """A plot of very many groups would shrink past reading. Its table says the same."""
    return figure_size(figure)[0] >= 0.6 * WIDTH


def estimated_height(blocks: Iterable[Block]) -> float:
    """Seldom less than the truth."""
    height = 0.0
    for block in blocks:
        if isinstance(block, Text):
            look = TEXT_STYLES[block.style]
            height += look.before + _text_height(block, WIDTH - look.indent) + look.after
        elif isinstance(block, ReportTable):
            rooms = [width - 2 * page.PAD_ACROSS for width in column_widths(block)]
            lines = (block.headings, *block.lines)
            row_heights = (max(map(_text_height, line, rooms)) + 2 * page.PAD_DOWN + 0.5 for line in lines)
            height += sum(row_heights) + page.AFTER_TABLE
        elif isinstance(block, Figure):
            height += figure_size(block)[1] + page.AFTER_TABLE
    return height


def keep_with_next(blocks: Sequence[Block]) -> Iterator[Block]:
    """A heading's first few lines are kept with the table, figure or heading that they introduce.

    A table is kept with the note under it.
    """
    opening: list[Text] | None = None
    for block, following in pairwise((*blocks, None, None)):
        if isinstance(block, ReportTable) and isinstance(following, Text) and following.style == "small":
            block = replace(block, leads=True)
        if opening is not None and isinstance(block, Text) and block.style not in HEADINGS:
            opening.append(block)
            continue
        introduces = isinstance(block, ReportTable | Figure) or (isinstance(block, Text) and block.style == "topic")
        leads = introduces and estimated_height(opening or ()) <= LONGEST_LEAD
        yield from (replace(text, leads=leads) for text in opening or ())
        yield from (block,) if block else ()
        opening = [] if isinstance(block, Text) and block.style in HEADINGS else None


def _text_height(text: Text, room: float) -> float:
    lines, space = 0, estimated_width(" ", text)
    for paragraph in text.text.split("\n"):
        lines, used = lines + 1, -space
        for word in paragraph.split(" "):
            width = estimated_width(word, text)
            if used > 0 and used + space + width > room:
                lines, used = lines + 1, -space
            more, used = divmod(used + space + width, max(room, 1.0))
            lines += int(more)
    return lines * TEXT_STYLES[text.style].leading
