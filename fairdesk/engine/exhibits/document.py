"""A report as plain blocks of finished text, which the DOCX and PDF writers lay out alike. Lengths are in points."""

import re
from dataclasses import dataclass
from typing import Literal, NamedTuple

from fairdesk.engine.stats.judgements import Judgement


@dataclass(frozen=True)
class Figure:
    """A plot as a picture.

    `width` and `height` are half the picture's pixels. `kind` and `subject` are those of `gallery.Export`.
    """

    kind: str
    subject: str
    title: str
    png: bytes
    width: int
    height: int


TOP, FOOT, WIDTH = 44.0, 52.0, 500.0


class Paper(NamedTuple):
    """A size of paper. The text has the same width on any."""

    width: float
    height: float

    @property
    def margin(self) -> float:
        return (self.width - WIDTH) / 2

    @property
    def room(self) -> float:
        return self.height - TOP - FOOT


A4, LETTER = Paper(595.3, 841.9), Paper(612.0, 792.0)
PAD_ACROSS, PAD_DOWN, AFTER_TABLE = 4.0, 2.25, 8.0
SIGNING_ROOM = 26.0
FONT, CODE_FONT = "Arial", "Courier New"
INK, MUTED, ACCENT, RULE, SHADE = "202428", "565E66", "2547D0", "C4CAD0", "E9EEF3"
FINDING_COLOURS: dict[Judgement | None, str] = {
    "material": "A82A14",
    "inconclusive": "7A5800",
    "below_threshold": "1B6B50",
}

CellStyle = Literal["cell", "column", "grid", "figure"]
Style = Literal[
    "title", "section", "topic", "label", "lead", "large", "body", "bullet", "quote", "small", "code", CellStyle
]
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
    "lead": TextStyle("Verdict", 13.5, 4, 4, bold=True),
    "grid": TextStyle("Table Finding", 9),
    "figure": TextStyle("Table Figure", 10.5),
    "large": TextStyle("Caution", 10.5, 0, 4),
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
    finding: Judgement | None = None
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


@dataclass(frozen=True)
class Contents:
    """A list of the sections that follow, for the writer to fill."""


Block = Text | ReportTable | Figure | NewPage | Contents


@dataclass(frozen=True)
class Document:
    """A brief or a report. `page_label` holds `{page}` and `{pages}`, for the writer to fill."""

    title: str
    language: str
    footer: str
    page_label: str
    blocks: tuple[Block, ...]
    paper: Paper = A4

    @property
    def sections(self) -> list[str]:
        return [each.text for each in self.blocks if isinstance(each, Text) and each.style == "section"]


def printable(text: str) -> str:
    """Normalise line breaks, and blank out characters that XML forbids or that change the text direction."""
    lines = "\n".join(text.splitlines())
    return re.sub("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]", " ", lines)
