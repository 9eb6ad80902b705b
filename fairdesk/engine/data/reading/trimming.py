"""The rows and columns of a sheet that are not data. Each kind of row is counted."""

import re
from dataclasses import replace
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fairdesk.engine.data.reading.grid import (
    Array,
    Grid,
    RawColumn,
    chunks_of,
    first_bytes,
    is_text,
    text_bytes,
    written,
)
from fairdesk.engine.data.reading.heading import figures
from fairdesk.engine.data.reading.numbers import flags, floats, matches, read_numbers
from fairdesk.engine.data.reading.repeats import recased_headers
from fairdesk.engine.data.table import Flags, Step
from fairdesk.engine.errors import FairDeskError
from fairdesk.engine.i18n import say

_TOTAL = r"(?:grand |sub-?|sous[- ])?tota(?:l|ls|ux)"
_SUBTOTAL = rf"(?i)^\s*{_TOTAL}\b|\btotal\s*$"
_SUMMARY = re.compile(
    rf"(?:{_TOTAL}(?: g[ée]n[ée]ral)?|sum|somme|summe|gesamt|average|mean|moyenne|median|médiane"
    r"|(?:count|number|nombre)(?: (?:of |de |d['’]).+)?)\s*:?",
    re.I,
)
_REMARK = re.compile(r"[#*(].*|.*: .*|.*:|\S+(?: +\S+){2,}", re.DOTALL)
_MOST_FOOTER_ROWS = 30


def trim(grid: Grid) -> Grid:
    columns = [column for column in grid.columns if column.name.strip() or not _blank(column.values).all()]
    if not columns:
        raise FairDeskError(say("read.no_rows"))
    empty = _rows_like(columns, [""] * len(columns))
    repeated = (_rows_like(columns, [column.name.strip() for column in columns]) | recased_headers(columns)) & ~empty
    totals = _subtotals(columns, ~(empty | repeated))
    remarks = _titles(columns, empty, repeated, (grid.layout.header_row or 1) - 1) & ~totals
    _mark_footer(columns, empty, repeated, totals, remarks)
    kept = ~(empty | repeated | totals | remarks)
    for row, complaint in grid.short_rows.items():
        if kept[row]:
            raise FairDeskError(complaint)
    kinds = {"empty_rows": empty, "repeated_headers": repeated, "totals_rows": totals, "remarks": remarks}
    steps = tuple(Step(say(f"step.{kind}"), int(rows.sum())) for kind, rows in kinds.items() if rows.any())
    notes = tuple(
        say("read.left_out", count=int(rows.sum()), example=next(filter(None, _row(columns, int(np.argmax(rows))))))
        for rows in (totals, remarks)
        if rows.any()
    )
    if steps:
        columns = [replace(column, values=column.values.filter(pa.array(kept))) for column in columns]
        columns = [column for column in columns if column.name.strip() or not _blank(column.values).all()]
    return Grid(columns, grid.layout, grid.notes + notes, steps)


def _blank(values: Array) -> Flags:
    return _holds(values, "")


def _holds(values: Array, text: str) -> Flags:
    if is_text(values):
        # A cell that starts with a plain character has no space to lose there, so most are ruled out at a glance.
        first = np.concatenate([np.zeros(0, np.uint8), *(first_bytes(chunk)[1] for chunk in chunks_of(values))])
        found: Flags = (first <= ord(" ")) | (first > ord("~")) | (first == (text.encode() or b" ")[0])
        if found.any():
            found[found] = flags(pc.equal(pc.utf8_trim_whitespace(values.filter(pa.array(found))), text))
        return found
    if text.isascii() and text.isdigit():  # a column may be named 2024
        return flags(pc.equal(pc.cast(values, pa.string()), text))
    return np.zeros(len(values), bool) if text else flags(pc.is_null(values))


def _rows_like(columns: list[RawColumn], texts: list[str]) -> Flags:
    # A column of numbers is the quickest to rule rows out.
    pairs = sorted(zip((column.values for column in columns), texts, strict=True), key=lambda pair: is_text(pair[0]))
    found = _holds(*pairs[0])
    for values, text in pairs[1:]:
        if not found.any():
            break
        found[found] = _holds(values.filter(pa.array(found)), text)
    return found


def _row(columns: list[RawColumn], row: int) -> list[str]:
    return [written(column.values[row].as_py()) for column in columns]


def _titles(columns: list[RawColumn], empty: Flags, repeated: Flags, above: int) -> Flags:
    """Where the header has rows `above` it, so may each repeat of it: a lone cell of prose there is a title."""
    found = np.zeros(len(empty), bool)
    for header in np.flatnonzero(repeated).tolist() if above and len(columns) > 2 else ():
        for row in range(header - 1, max(header - above, 0) - 1, -1):
            filled = list(filter(None, _row(columns, row)))
            if not empty[row] and (len(filled) > 1 or " " not in filled[0]):
                break
            found[row] = not empty[row]
    return found


def _subtotals(columns: list[RawColumn], data: Flags) -> Flags:
    """Rows that start with "Total" and lack a cell that every other row has. An employer named Total lacks none."""
    labels = columns[0].values
    found = np.zeros(len(data), bool)
    if not is_text(labels) or not _may_say_total(labels):
        return found
    labelled = matches(labels, _SUBTOTAL) & data
    others = data & ~labelled
    for column in columns[1:] if labelled.any() and others.sum() > labelled.sum() else ():
        blank = _blank(column.values)
        if not (blank & others).any():
            found |= blank & labelled
    for row in np.flatnonzero(found):
        cells = list(filter(None, _row(columns[1:], int(row))))
        found[row] = figures(cells) == set(cells)
    return found


def _may_say_total(labels: Array) -> bool:
    """Looks at the cells' bytes end to end, which is far quicker than cell by cell."""
    contents = (text_bytes(chunk)[1].tobytes() for chunk in chunks_of(labels))
    return any((b"t" in each or b"T" in each) and b"tota" in each.lower() for each in contents)


def _mark_footer(columns: list[RawColumn], empty: Flags, repeated: Flags, totals: Flags, remarks: Flags) -> None:
    """From the last row up, mark the totals and remarks under the table."""
    data = ~(empty | repeated | totals | remarks)
    upwards = (row for row in range(len(data) - 1, int(np.argmax(data)), -1) if data[row])
    texts = {row: _row(columns, row) for row in islice(upwards, _MOST_FOOTER_ROWS)}
    numeric = figures([cell for cells in texts.values() for cell in cells])
    for row, cells in texts.items():
        filled = [cell for cell in cells if cell]
        words = [cell for cell in filled if cell not in numeric]
        above = np.r_[data[:row], np.zeros(len(data) - row, bool)]
        # Beside its label, a totals row may have a count such as "12 loans".
        labelled = words[:1] == filled[:1] and len(columns) > 1 and all(word[0].isdigit() for word in words[1:])
        if labelled and _is_summary(columns, cells, words[0], above):
            totals[row] = True
        elif words[:1] == filled[:1] and _is_remark(filled, words, len(columns), _is_apart(row, texts, empty)):
            remarks[row] = True
        elif not words and len(filled) < len(cells) and _are_sums(columns, cells, above):
            totals[row] = True
        else:
            return


def _is_summary(columns: list[RawColumn], cells: list[str], label: str, above: Flags) -> bool:
    labels = columns[cells.index(label)].values
    if _SUMMARY.fullmatch(label):
        return not _holds(labels, label)[above].any()
    if not re.search(_SUBTOTAL, label):
        return False
    # "Total loans" may as well be an employer's name, so the row must show it in another way.
    among_figures = bool(figures([written(labels[int(np.argmax(above))].as_py())]))
    numeric = figures(cells)
    return among_figures or _are_sums(columns, [cell if cell in numeric else "" for cell in cells], above)


def _is_apart(row: int, texts: dict[int, list[str]], empty: Flags) -> bool:
    """Whether an empty row, in a table that has few, sets this one and any other short ones off from it."""
    top = row
    while top - 1 in texts and sum(map(bool, texts[top - 1])) <= min(2, len(texts[top - 1]) - 1):
        top -= 1
    return bool(empty[top - 1]) and empty[:top].sum() <= max(2, top / 10)


def _is_remark(filled: list[str], words: list[str], width: int, apart: bool) -> bool:
    prose = any(_REMARK.fullmatch(word) for word in words)
    if len(filled) == 1 and width > 1:
        return apart or prose
    return len(filled) == 2 and width > 2 and (filled[0].endswith(":") or (apart and prose))


def _are_sums(columns: list[RawColumn], cells: list[str], above: Flags) -> bool:
    """Whether a row with no label holds nothing but the sums of the rows above."""
    telling = False
    for column, cell in zip(columns, cells, strict=True):
        if not cell:
            continue
        if is_text(column.values):
            readings = read_numbers(pc.utf8_trim_whitespace(column.values.filter(pa.array(above))))
            total = read_numbers(pa.array([cell]))
            ways = [(readings.point, total.point[0]), (readings.comma, total.comma[0])]
        else:
            ways = [(floats(column.values)[above], float(cell))]
        summed = [parts for parts, whole in ways if np.isclose(np.nansum(parts), whole, rtol=1e-6, atol=0.005)]
        if not summed:
            return False
        telling |= bool(np.count_nonzero(summed[0] > 0) > 2)
    return telling
