"""Drops and counts the rows that are not data: empty rows, repeated headers, titles, totals and remarks."""

import re
from dataclasses import replace
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fairdesk.engine.base import FairDeskError, say
from fairdesk.engine.reading.dates import parse_dates
from fairdesk.engine.reading.distinct_values import distinct_values
from fairdesk.engine.reading.header import numbers_and_dates
from fairdesk.engine.reading.numbers import NA_VALUES, matches, parse_numbers, to_floats, to_mask
from fairdesk.engine.reading.raw_table import Array, RawColumn, RawTable, cell_as_text, chunks_of, is_text, text_bytes
from fairdesk.engine.reading.table import Flags, Step

_TOTAL = r"(?:grand |sub-?|sous[- ])?tota(?:l|ls|ux)"
SUBTOTAL = rf"(?i)^\s*{_TOTAL}\b|\btotal\s*$"
_SUMMARY = re.compile(
    rf"(?:{_TOTAL}(?: g[ée]n[ée]ral)?|sum|somme|summe|gesamt|average|mean|moyenne|median|médiane"
    r"|(?:count|number|nombre)(?: (?:of |de |d['’]).+)?)\s*:?",
    re.I,
)
_REMARK = re.compile(r"[#*(].*|.*: .*|.*:|\S+(?: +\S+){2,}", re.DOTALL)
_MOST_FOOTER_ROWS = 30
_LONG_GAP = 20
_COLUMNS_TO_SEARCH = 2
_SAMPLE = 200


def drop_non_data(raw_table: RawTable) -> RawTable:
    """The table without those rows, and without columns that have neither a name nor a value."""
    columns = _named_or_filled(raw_table.columns)
    if not columns:
        raise FairDeskError(say("read.no_rows"))
    # The rows with nothing after their first cell.
    lone = _rows_equal_to(columns[1:], [""] * len(columns[1:])) if columns[1:] else np.ones(raw_table.rows, bool)
    empty = lone.copy()
    empty[lone] = _equals(columns[0].values.filter(pa.array(lone)), "")
    names = [column.name.strip() for column in columns]
    repeated = (_rows_equal_to(columns, names) | _headers_in_other_case(columns)) & ~empty
    totals = _subtotals(columns, ~(empty | repeated))
    remarks = _repeated_titles(columns, empty, repeated, (raw_table.layout.header_row or 1) - 1) & ~totals
    _mark_footer(columns, empty, repeated, totals, remarks)
    kept = ~(empty | repeated | totals | remarks)
    titles = _section_titles(columns, lone & kept, kept, empty, repeated, list(raw_table.short_rows))
    kept &= ~titles
    for row, error in raw_table.short_rows.items():
        if kept[row]:
            raise FairDeskError(error)
    kinds = {"empty_rows": empty, "repeated_headers": repeated, "section_titles": titles}
    kinds |= {"totals_rows": totals, "remarks": remarks}
    steps = tuple(Step(say(f"step.{kind}"), int(rows.sum())) for kind, rows in kinds.items() if rows.any())
    notes = tuple(
        say(
            "read.left_out", count=int(rows.sum()), example=next(filter(None, row_texts(columns, int(np.argmax(rows)))))
        )
        for rows in (titles, totals, remarks)
        if rows.any()
    )
    if steps:
        columns = _named_or_filled([replace(column, values=column.values.filter(pa.array(kept))) for column in columns])
    return RawTable(columns, raw_table.layout, raw_table.notes + notes, steps)


def _named_or_filled(columns: list[RawColumn]) -> list[RawColumn]:
    return [column for column in columns if column.name.strip() or not _equals(column.values, "").all()]


def _equals(values: Array, text: str) -> Flags:
    if is_text(values):
        return to_mask(pc.equal(pc.utf8_trim_whitespace(values), text))
    if text.isascii() and text.isdigit():  # a column may be named 2024
        return to_mask(pc.equal(pc.cast(values, pa.string()), text))
    return np.zeros(len(values), bool) if text else to_mask(pc.is_null(values))


def _rows_equal_to(columns: list[RawColumn], texts: list[str]) -> Flags:
    found = _equals(columns[0].values, texts[0])
    for column, text in zip(columns[1:], texts[1:], strict=True):
        if not found.any():
            break
        found[found] = _equals(column.values.filter(pa.array(found)), text)
    return found


def _headers_in_other_case(columns: list[RawColumn]) -> Flags:
    """A mask of the rows that repeat the header in any letter case. Names in another order are an error."""
    found = np.zeros(len(columns[0].values), bool)
    names = _folded(pa.array([column.name for column in columns])).to_pylist()
    # Data may well hold the numbers that name its columns.
    words = pa.array({name for name in names if any(map(str.isalpha, name))}, pa.string())
    text_columns = {place: column.values for place, column in enumerate(columns) if _has_letters(column.values)}
    if len(words) < 2 or len(text_columns) <= len(columns) / 2:
        return found
    for values in list(text_columns.values())[:_COLUMNS_TO_SEARCH]:
        found |= to_mask(pc.is_in(_folded(values), words))
    rows = np.flatnonzero(found)
    cells = {place: _folded(values.take(rows)) for place, values in text_columns.items()}
    named = np.array([to_mask(pc.is_in(texts, words)) for texts in cells.values()])
    in_place = np.array([to_mask(pc.equal(texts, names[place])) for place, texts in cells.items()]) & named
    for line in np.flatnonzero((named.sum(axis=0) > len(columns) / 2) & ((named & ~in_place).sum(axis=0) > 1)):
        row_names = [texts[line].as_py() for texts, name in zip(cells.values(), named[:, line], strict=True) if name]
        if len(set(row_names)) == len(row_names):
            moved = columns[list(cells)[int(np.argmax(named[:, line] & ~in_place[:, line]))]]
            row = int(rows[line])
            problem = say("read.other_order", row=row + 1, found=moved.values[row].as_py(), column=moved.name)
            raise FairDeskError(problem)
    found[rows] = in_place.sum(axis=0) == sum(map(bool, names))
    return found


def _has_letters(values: Array) -> bool:
    return is_text(values) and any(text_bytes(chunk)[1].max(initial=0) >= ord("A") for chunk in chunks_of(values))


def _folded(texts: Array) -> Array:
    return pc.utf8_lower(pc.utf8_trim_whitespace(texts))


def row_texts(columns: list[RawColumn], row: int) -> list[str]:
    return [cell_as_text(column.values[row].as_py()) for column in columns]


def _repeated_titles(columns: list[RawColumn], empty: Flags, repeated: Flags, above: int) -> Flags:
    """Title rows over a repeated header: a lone cell of prose, at most `above` rows up, as over the first header."""
    found = np.zeros(len(empty), bool)
    for header in np.flatnonzero(repeated).tolist() if above and len(columns) > 2 else ():
        for row in range(header - 1, max(header - above, 0) - 1, -1):
            filled = list(filter(None, row_texts(columns, row)))
            if not empty[row] and (len(filled) > 1 or " " not in filled[0]):
                break
            found[row] = not empty[row]
    return found


def _section_titles(
    columns: list[RawColumn], lone: Flags, data: Flags, empty: Flags, repeated: Flags, short: list[int]
) -> Flags:
    """Words alone on a line, above more rows. An applicant with only an id or a name has a cell like the others'."""
    first, found = columns[0].values, np.zeros(len(data), bool)
    if len(columns) < 2 or not is_text(first) or not lone.any() or not len(full := np.flatnonzero(data & ~lone)):
        return found
    rows = np.flatnonzero(lone[: full[-1]])
    cells = pc.utf8_trim_whitespace(pa.array(first.take(rows).to_pylist(), pa.string()))
    words = matches(cells, r"\pL") & matches(cells, r"\s|^\D+$")
    words &= ~to_mask(pc.is_in(pc.utf8_lower(cells), pa.array(NA_VALUES, cells.type)))
    usual = distinct_values(first.take(full[:: len(full) // _SAMPLE + 1])).texts
    usual = usual.filter(pc.not_equal(usual, ""))
    # "March 2024" is a title, unless the column holds dates.
    words &= ~(parse_numbers(cells).found | (parse_dates(cells).found & parse_dates(usual).found.any()))
    unlike = matches(cells, r"\s") & ~matches(usual, r"\s").any()
    if matches(usual, r"\d").all():
        unlike |= parse_numbers(usual).found.all() | ~matches(cells, r"\d")
    unlike &= len(usual) > 0
    cut_short = np.isin(rows, short)
    # In a file with a blank line after every row, a gap says nothing.
    after_gap = np.r_[False, empty][rows] & (np.r_[False, empty][full].mean() < 0.5)
    set_apart = after_gap | repeated[rows + 1] | (cut_short & matches(cells, r"\s.*\s|:"))
    found[rows] = words & (set_apart | (unlike & (cut_short | (len(columns) > 2))))
    return found


def _subtotals(columns: list[RawColumn], data: Flags) -> Flags:
    """Rows that start with "Total" and lack a cell that every other row has. An employer named Total lacks none."""
    labels = columns[0].values
    found = np.zeros(len(data), bool)
    if not is_text(labels):
        return found
    labelled = matches(labels, SUBTOTAL) & data
    others = data & ~labelled
    for column in columns[1:] if labelled.any() and others.sum() > labelled.sum() else ():
        blank = _equals(column.values, "")
        if not (blank & others).any():
            found |= blank & labelled
    for row in np.flatnonzero(found):
        cells = list(filter(None, row_texts(columns[1:], int(row))))
        found[row] = numbers_and_dates(cells) == set(cells)
    return found


def _mark_footer(columns: list[RawColumn], empty: Flags, repeated: Flags, totals: Flags, remarks: Flags) -> None:
    """From the last row up, mark the totals and remarks under the table."""
    data = ~(empty | repeated | totals | remarks)
    upwards = (row for row in range(len(data) - 1, int(np.argmax(data)), -1) if data[row])
    texts = {row: row_texts(columns, row) for row in islice(upwards, _MOST_FOOTER_ROWS)}
    numeric = numbers_and_dates([cell for cells in texts.values() for cell in cells])
    for row, cells in texts.items():
        filled = [cell for cell in cells if cell]
        words = [cell for cell in filled if cell not in numeric]
        above = np.r_[data[:row], np.zeros(len(data) - row, bool)]
        after_gap = _is_after_gap(row, texts, empty)
        # Beside its label, a totals row may have a count such as "12 loans".
        labelled = words[:1] == filled[:1] and len(columns) > 1 and all(word[0].isdigit() for word in words[1:])
        far_below = len(filled) == 1 and len(columns) > 1 and empty[max(row - _LONG_GAP, 0) : row].sum() == _LONG_GAP
        is_remark = words[:1] == filled[:1] and _is_remark(filled, words, len(columns), after_gap)
        if labelled and _is_summary(columns, cells, words[0], above):
            totals[row] = True
        elif far_below or (after_gap and _is_stray(columns, cells, above)) or is_remark:
            remarks[row] = True
        elif not words and len(filled) < len(cells) and _are_sums(columns, cells, above):
            totals[row] = True
        else:
            return


def _is_stray(columns: list[RawColumn], cells: list[str], above: Flags) -> bool:
    """Whether all its cells are beside the table, in columns with no name and nothing above."""
    own = [column for column, cell in zip(columns, cells, strict=True) if cell]
    return all(not column.name.strip() and _equals(column.values, "")[above].all() for column in own)


def _is_summary(columns: list[RawColumn], cells: list[str], label: str, above: Flags) -> bool:
    labels = columns[cells.index(label)].values
    if _SUMMARY.fullmatch(label):
        return not _equals(labels, label)[above].any()
    if not re.search(SUBTOTAL, label):
        return False
    # "Total loans" may as well be an employer's name, so the row must show it in another way.
    in_numeric_column = bool(numbers_and_dates([cell_as_text(labels[int(np.argmax(above))].as_py())]))
    numeric = numbers_and_dates(cells)
    return in_numeric_column or _are_sums(columns, [cell if cell in numeric else "" for cell in cells], above)


def _is_after_gap(row: int, texts: dict[int, list[str]], empty: Flags) -> bool:
    """Whether this row, with any short rows above it, follows empty rows under a table that has few."""
    top = row
    while top - 1 in texts and sum(map(bool, texts[top - 1])) <= min(2, len(texts[top - 1]) - 1):
        top -= 1
    table = empty[: np.flatnonzero(~empty[:top]).max(initial=0)]
    return bool(empty[top - 1]) and table.sum() < max(2, len(table) / 10)


def _is_remark(filled: list[str], words: list[str], width: int, after_gap: bool) -> bool:
    prose = any(_REMARK.fullmatch(word) for word in words)
    if len(filled) == 1 and width > 1:
        return after_gap or prose
    return len(filled) == 2 and width > 2 and (filled[0].endswith(":") or (after_gap and prose))


def _are_sums(columns: list[RawColumn], cells: list[str], above: Flags) -> bool:
    """Whether a row with no label holds nothing but the sums of the rows above."""
    convincing = False
    for column, cell in zip(columns, cells, strict=True):
        if not cell:
            continue
        if is_text(column.values):
            parsed = parse_numbers(pc.utf8_trim_whitespace(column.values.filter(pa.array(above))))
            total = parse_numbers(pa.array([cell]))
            ways = [(parsed.point, total.point[0]), (parsed.comma, total.comma[0])]
        else:
            ways = [(to_floats(column.values)[above], float(cell))]
        summed = [parts for parts, whole in ways if np.isclose(np.nansum(parts), whole, rtol=1e-6, atol=0.005)]
        if not summed:
            return False
        convincing |= bool(np.count_nonzero(summed[0] > 0) > 2)
    return convincing
