"""Recognises an HMDA file by its shape, names its fields, and checks that it is whole and of one lender."""

import re
from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa

from fairdesk.engine.base import FairDeskError, Message, Progress, say
from fairdesk.engine.reading.delimited import as_utf8, read_delimited
from fairdesk.engine.reading.hmda.decoding import decoded
from fairdesk.engine.reading.hmda.fields import MODIFIED, REGISTER, REQUIRED, UNREAD, Cells, field_name
from fairdesk.engine.reading.non_data_rows import drop_non_data, row_texts
from fairdesk.engine.reading.raw_table import RawColumn, RawTable, cell_as_text
from fairdesk.engine.reading.table import Flags, Step, Table
from fairdesk.engine.study.reading import Source

ALL_LENDERS = "all"
# The fields of each layout that has a fixed order, and what the first one holds.
# Until September 2020, a modified register began with the record's type in place of the year.
_FIXED = (("register", REGISTER, "2"), ("modified", MODIFIED, r"20\d\d"), ("modified", (UNREAD, *MODIFIED[1:]), "2"))
_NAME, _LINES_STATED, _LEI = 1, 12, 14
_HEAD_BYTES = 2**14
_MOST_LENDERS_NAMED = 5
_TRANSMITTAL = re.compile(rb'\s*"?1\|[^|]*\|20\d\d\|[1-4]\|')


class NotHmdaError(FairDeskError):
    """An error for a file that has none of HMDA's three layouts."""


def may_be_hmda(table: Table) -> bool:
    """Whether a table that was read as any other is worth reading again as HMDA."""
    names = list(table.columns)
    fixed = len(names) in (len(REGISTER), len(MODIFIED)) or table.layout.header_row == 0 or "|" in "".join(names)
    return fixed or _has_required(names)


def read_hmda_text(content: bytes, source: Source, progress: Progress) -> RawTable:
    """Read HMDA text. A register has no quoting, so a quotation mark in its free text, or from Excel, is dropped."""
    content, encoding = as_utf8(content, source.encoding)
    head = content[:_HEAD_BYTES]
    piped = max((line.count(b"|") for line in head.splitlines()), default=0) >= len(MODIFIED) - 1
    if _TRANSMITTAL.match(head) and not piped:
        raise FairDeskError(say("hmda.no_whole_line", fields=len(REGISTER)))
    if piped and not source.separator:
        # Excel splits a line at its commas, and pads the other lines to match.
        content = re.sub(rb",,*(?![^\r\n])", b"", content.replace(b'"', b""))
        source = source.model_copy(update={"separator": "|"})
    table = read_delimited(content, source.model_copy(update={"encoding": None}), progress)
    return replace(table, layout=replace(table.layout, encoding=encoding))


def hmda_table(table: RawTable, source: Source) -> RawTable:
    """The applications of the source's lender, decoded. `table` still has its rows that are not data."""
    kind, columns = _recognised(table := _without_later_headers(table))
    sheets = [cells for cells in table.titles if kind == "register" and cells[0].strip() == "1"]
    expected = ["no_header", *(["titles"] if sheets and len(sheets) == len(table.titles) else [])]
    notes = tuple(note for note in table.notes if note.kind not in expected)
    table = replace(table, columns=columns, notes=notes, layout=replace(table.layout, hmda=kind))
    if kind == "register":
        # Joined registers, such as four quarters, each keep their transmittal sheet.
        later = Cells.of(table.columns[0].values).among([1])
        sheets += [row_texts(table.columns, row) for row in np.flatnonzero(later).tolist()]
        table = _without(table, later, "hmda.step.transmittals")
    table = _without_cut_line(table)
    notes = _count_notes(sheets, table.rows)
    layout = replace(table.layout, lenders=tuple((x[_LEI].strip(), x[_NAME].strip()) for x in sheets if x[_LEI:]))
    table = _of_lender(replace(table, notes=(*notes, *table.notes), layout=layout), source.lender)
    read = [column for column in table.columns if column.name != UNREAD]
    return decoded(replace(table, columns=read), source.decimal)


def lenders_named(lenders: Iterable[tuple[str, int]]) -> tuple[Message, ...]:
    """The largest of the lenders, each with its rows, for a message."""
    named = tuple(say("values.one", value=lei, rows=rows) for lei, rows in lenders)
    more = len(named) - _MOST_LENDERS_NAMED
    return named[:_MOST_LENDERS_NAMED] + ((say("values.more", count=more),) if more > 0 else ())


def _has_required(headings: Iterable[str]) -> bool:
    fields = set(map(field_name, headings))
    return all(fields.intersection(any_of) for any_of in REQUIRED)


def _without_later_headers(table: RawTable) -> RawTable:
    """The table without the headers of exports that were joined end to end, however each spells its fields."""
    named = {field: each for each in table.columns if (field := field_name(each.name))}
    if "action_taken" not in named or not (headers := Cells.of(named["action_taken"].values).where(field_name)).any():
        return table
    for field, column in named.items():
        headers &= Cells.of(column.values).changed(lambda text: field_name(text) or "").among([field])
    return _without(table, headers, "step.repeated_headers")


def _recognised(table: RawTable) -> tuple[str, list[RawColumn]]:
    """The layout, and the columns under HMDA's names."""
    columns = table.columns
    headed = table.layout.header_row != 0
    filled = [place for place, each in enumerate(columns) if (headed and each.name) or _mostly(each, ".+", 0)]
    columns = columns[filled[0] : filled[-1] + 1] if filled else []
    names = [field_name(column.name) for column in columns]
    for kind, fields, first in _FIXED:
        if len(columns) != len(fields) or not _mostly(columns[0], first):
            continue
        in_place = all(name == field or name not in fields for name, field in zip(names, fields, strict=True))
        if in_place and _mostly(columns[fields.index("action_taken")], "[1-8]"):
            return kind, [replace(column, name=field) for column, field in zip(columns, fields, strict=True)]
    if not _has_required(column.name for column in columns):
        if table.titles and table.titles[0][0] == "1" and columns and _mostly(columns[0], "2"):
            raise FairDeskError(say("hmda.other_width", found=len(columns), fields=len(REGISTER)))
        raise NotHmdaError(say("hmda.not_hmda"), "hmda")
    return "export", [replace(column, name=name or column.name) for column, name in zip(columns, names, strict=True)]


def _mostly(column: RawColumn, pattern: str, share: float = 0.5) -> bool:
    """Whether more than that share of the filled cells match."""
    cells = Cells.of(column.values)
    return bool(cells.where(re.compile(pattern).fullmatch).sum() > share * cells.where(bool).sum())


def _without(table: RawTable, rows: Flags, step: str) -> RawTable:
    if not rows.any():
        return table
    kept, places = pa.array(~rows), np.cumsum(~rows) - 1
    return replace(
        table,
        columns=[replace(column, values=column.values.filter(kept)) for column in table.columns],
        steps=(*table.steps, Step(say(step), int(rows.sum()))),
        short_rows={int(places[row]): error for row, error in table.short_rows.items() if not rows[row]},
    )


def _without_cut_line(table: RawTable) -> RawTable:
    """The table without a cut last line or rows that are not data. The last field of a register is never blank."""
    last = table.rows - 1
    short = last in table.short_rows and cell_as_text(table.columns[0].values[last].as_py()).isdigit()
    whole = drop_non_data(replace(table, short_rows={row: e for row, e in table.short_rows.items() if row != last}))
    table = replace(whole, steps=(*table.steps, *whole.steps))
    may_be_cut = table.rows and (short or table.layout.hmda != "export")
    if may_be_cut and not cell_as_text(table.columns[-1].values[-1].as_py()):
        table = _without(table, np.arange(table.rows) == table.rows - 1, "hmda.step.cut_line")
        return replace(table, notes=(say("hmda.cut_line"), *table.notes))
    return table


def _count_notes(sheets: list[list[str]], rows: int) -> tuple[Message, ...]:
    counts = [sheet[_LINES_STATED].strip() for sheet in sheets]
    if not counts or not all(re.fullmatch("[0-9]{1,12}", count) for count in counts):
        return ()
    stated = sum(map(int, counts))
    key = "hmda.fewer_lines" if rows < stated else "hmda.more_lines"
    return () if rows == stated else (say(key, stated=stated, rows=rows),)


def _of_lender(table: RawTable, lender: str | None) -> RawTable:
    if (column := next((each for each in table.columns if each.name == "lei"), None)) is None:
        return table
    leis = Cells.of(column.values).changed(str.upper)
    sizes = pd.Series(np.bincount(leis.places, minlength=len(leis.texts)), leis.texts).groupby(level=0).sum()
    lenders = sorted(((str(lei), rows) for lei, rows in sizes.items() if lei and rows), key=lambda x: (-x[1], x[0]))
    if lender is None or lender.casefold() == ALL_LENDERS:
        if len(lenders) < 2:
            return table
        if lender is None:
            raise FairDeskError(say("hmda.which_lender", count=len(lenders), found=lenders_named(lenders)), "lender")
        return replace(table, notes=(say("hmda.lenders_together", count=len(lenders)), *table.notes))
    if not (own := leis.among([lender.strip().upper()])).any():
        raise FairDeskError(say("hmda.no_such_lender", lender=lender, found=lenders_named(lenders)), "lender")
    return _without(table, ~own, "hmda.step.other_lenders")
