"""A report as plain blocks of finished text, which the DOCX and PDF writers lay out alike. Lengths are in points."""

import re
from dataclasses import dataclass
from typing import Literal

from fairdesk.engine.display.figure import Figure
from fairdesk.engine.measure.findings import Finding

PAGE_WIDTH, PAGE_HEIGHT = 595.3, 841.9
MARGIN, FOOT = 48.0, 58.0
WIDTH, HEIGHT = PAGE_WIDTH - 2 * MARGIN, PAGE_HEIGHT - MARGIN - FOOT
PAD_ACROSS, PAD_DOWN, AFTER_TABLE = 4.0, 2.5, 8.0
SIGNING_ROOM = 34.0
FONT, CODE_FONT = "Arial", "Courier New"
INK, MUTED, ACCENT, RULE, SHADE = "202428", "565E66", "14466B", "C4CAD0", "E9EEF3"
FINDING_COLOURS: dict[Finding | None, str] = {"material": "A82A14", "inconclusive": "7A5800"}

Style = Literal["title", "section", "topic", "label", "body", "point", "quote", "small", "code", "cell", "column"]
HEADINGS: tuple[Style, ...] = ("title", "section", "topic", "label")


@dataclass(frozen=True)
class TextStyle:
    size: float
    before: float = 0
    after: float = 0
    bold: bool = False
    colour: str = INK
    indent: float = 0

    @property
    def leading(self) -> float:
        return round(self.size * 2.6) / 2


TEXT_STYLES: dict[Style, TextStyle] = {
    "title": TextStyle(17, 0, 3, bold=True, colour=ACCENT),
    "section": TextStyle(14, 18, 6, bold=True, colour=ACCENT),
    "topic": TextStyle(11, 9, 3, bold=True, colour=ACCENT),
    "label": TextStyle(9, 5, 3, bold=True),
    "body": TextStyle(9.5, 0, 4),
    "point": TextStyle(9.5, 0, 3, indent=12),
    "quote": TextStyle(9.5, 0, 4, indent=12),
    "small": TextStyle(8, 0, 4, colour=MUTED),
    "code": TextStyle(8, 0, 4),
    "cell": TextStyle(8),
    "column": TextStyle(8, bold=True),
}


@dataclass(frozen=True)
class Text:
    """A paragraph or a cell. It may hold line breaks, and never holds markup. `leads` keeps it with what follows."""

    text: str
    style: Style = "body"
    finding: Finding | None = None
    leads: bool = False


@dataclass(frozen=True)
class ReportTable:
    """`figures` marks the columns that are set to the right. A table `to_sign` leaves room to write by hand.

    `leads` keeps its last line with the note under it.
    """

    headings: tuple[Text, ...]
    lines: tuple[tuple[Text, ...], ...]
    figures: tuple[bool, ...]
    to_sign: bool = False
    leads: bool = False


@dataclass(frozen=True)
class NewPage:
    pass


Block = Text | ReportTable | Figure | NewPage


@dataclass(frozen=True)
class Document:
    """`page_label` holds `{page}` and `{pages}`, for the writer to fill."""

    title: str
    language: str
    footer: str
    page_label: str
    blocks: tuple[Block, ...]


def printable(text: str) -> str:
    """Every kind of line break as one, and a space for what XML cannot hold or what would reverse the text after it."""
    lines = "\n".join(text.splitlines())
    return re.sub("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]", " ", lines)
