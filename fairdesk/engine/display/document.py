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

Style = Literal["title", "section", "topic", "label", "body", "bullet", "quote", "small", "code", "cell", "column"]
HEADINGS: tuple[Style, ...] = ("title", "section", "topic", "label")


@dataclass(frozen=True)
class TextStyle:
    docx_name: str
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
    "title": TextStyle("Title", 17, 0, 3, bold=True, colour=ACCENT),
    "section": TextStyle("Heading 1", 14, 18, 6, bold=True, colour=ACCENT),
    "topic": TextStyle("Heading 2", 11, 9, 3, bold=True, colour=ACCENT),
    "label": TextStyle("Heading 3", 9, 5, 3, bold=True),
    "body": TextStyle("Body Text", 9.5, 0, 4),
    "bullet": TextStyle("List Bullet", 9.5, 0, 3, indent=12),
    "quote": TextStyle("Quote", 9.5, 0, 4, indent=12),
    "small": TextStyle("Note", 8, 0, 4, colour=MUTED),
    "code": TextStyle("Study File", 8, 0, 4),
    "cell": TextStyle("Table Text", 8),
    "column": TextStyle("Table Heading", 8, bold=True),
}


@dataclass(frozen=True)
class Text:
    """A paragraph or a cell, as plain text. `with_next` keeps it on the page of the next block."""

    text: str
    style: Style = "body"
    finding: Finding | None = None
    with_next: bool = False


@dataclass(frozen=True)
class ReportTable:
    """A table `to_sign` has tall rows, for signatures. `with_next` keeps its last row with the note under it."""

    headings: tuple[Text, ...]
    lines: tuple[tuple[Text, ...], ...]
    right_aligned: tuple[bool, ...]
    to_sign: bool = False
    with_next: bool = False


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
    """Normalise line breaks, and blank out characters that XML forbids or that change the text direction."""
    lines = "\n".join(text.splitlines())
    return re.sub("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]", " ", lines)
