"""Turns messages, views and figures into report blocks, in one language."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from fairdesk.engine.audit.results import Results
from fairdesk.engine.base import Message, Translator, say
from fairdesk.engine.base.i18n import wording
from fairdesk.engine.exhibits.document import Block, CellStyle, Figure, ReportTable, Style, Text, printable
from fairdesk.engine.exhibits.layout import is_legible
from fairdesk.engine.exhibits.phrases import Headline, caveats_once
from fairdesk.engine.exhibits.view import Entry, View, heading_title
from fairdesk.engine.stats.judgements import Judgement


@dataclass(frozen=True)
class Writer:
    translator: Translator
    figures: Sequence[Figure] = ()

    def text(self, words: Message | str | None, style: Style = "body", finding: Judgement | None = None) -> Text:
        return Text(printable(self.translator.format_field(words, "")), style, finding)

    def bullets(self, sentences: Iterable[Headline | Message]) -> list[Text]:
        headlines = (each if isinstance(each, Headline) else Headline(each) for each in sentences)
        return list(dict.fromkeys(self.text(each.message, "bullet", each.finding) for each in headlines))

    def under(self, heading: Message | str, blocks: Iterable[Block], style: Style = "topic") -> list[Block]:
        """The blocks under a heading, or nothing if there are no blocks."""
        content = list(blocks)
        return [self.text(heading, style), *content] if content else []

    def once(self, blocks: Iterable[Block], results: Results) -> list[Block]:
        """The blocks of a page or a section, with each caveat once."""
        edited = list(blocks)
        prose = {at: x for at, x in enumerate(edited) if isinstance(x, Text) and x.style != "quote"}
        texts = caveats_once((x.text for x in prose.values()), results, self.translator)
        for at, text in zip(prose, texts, strict=False):
            edited[at] = replace(prose[at], text=text)
        return [each for each in edited if not isinstance(each, Text) or each.text]

    def figure(self, kind: str, subject: str = "") -> list[Figure]:
        return [each for each in self.figures if (each.kind, each.subject) == (kind, subject) and is_legible(each)]

    def table(
        self, view: View, label: Message | str | None = None, notes: bool = True, style: CellStyle = "cell"
    ) -> list[Block]:
        """Empty columns are dropped, and a note under the table explains missing values."""
        if not view.lines:
            return []
        every = zip(view.headings, *view.lines, strict=True)
        columns = [(heading, entries) for heading, *entries in every if any(entry.text for entry in entries)]
        cells = ([self._cell(heading, each, style) for each in entries] for heading, entries in columns)
        titles = tuple(self.text(heading_title(heading), "column") for heading, _ in columns)
        numeric = (any(entry.figure is not None for entry in entries) for _, entries in columns[1:])
        table = ReportTable(titles, tuple(zip(*cells, strict=True)), (False, *numeric))
        absent = (entry.note for _, entries in columns for entry in entries if entry.text is None and entry.note)
        reasons = " ".join(dict.fromkeys(map(self.translator.render, absent))) if notes else ""
        blocks: list[Block] = [table, self.text(say("report.absent", reasons=reasons), "small")] if reasons else [table]
        return self.under(label, blocks, "label") if label else blocks

    def _cell(self, heading: str, entry: Entry, style: CellStyle) -> Text:
        words = entry.render(self.translator)
        if entry.figure is not None:
            # A narrow column puts the interval under its figure, in one piece.
            words = re.sub(r"\(.*\)", lambda found: found[0].replace(" ", "\u00a0"), words)
        return self.text(self.translator.group(words) if heading == "heading.group" else words, style, entry.tone)

    def glossary(self, *keys: str) -> Iterator[Text]:
        """A note that defines those headings."""
        known = [key for key in keys if f"{key}.about" in wording()]
        meanings = (say("report.term", term=say(key), about=say(f"{key}.about")) for key in dict.fromkeys(known))
        if known:
            yield self.text(" ".join(map(self.translator.render, meanings)), "small")
