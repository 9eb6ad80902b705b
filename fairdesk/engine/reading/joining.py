"""Joins a second file of demographics to the data, on the id."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fairdesk.engine.base import FairDeskError, say
from fairdesk.engine.reading.distinct_values import cell_keys
from fairdesk.engine.reading.raw_table import Array, in_one_chunk
from fairdesk.engine.reading.table import Codes, Column, Flags, Step, Table

_ULI = r"^[a-z0-9]{20}([a-z0-9]{1,23})\d\d$"


def join(table: Table, ids: Column, other: Table, other_ids: Column) -> Table:
    """A left join. A row whose id has no line in `other`, or lines that disagree, gets empty cells."""
    ours, theirs, loosely = _shared_codes(ids, other_ids)
    added = [column for column in other.columns.values() if column is not other_ids]
    # The spare last place, which is never filled, is where the code -1 of an empty id points.
    line_of = np.full(max(ours.max(), theirs.max()) + 2, -1)
    known = np.flatnonzero(theirs >= 0)
    line_of[theirs[known]] = known
    repeats = known[line_of[theirs[known]] != known]
    conflicting = theirs[repeats[_differ(added, repeats, line_of[theirs[repeats]])]]

    unmatched = line_of[ours] < 0
    if unmatched.all():
        own_id, other_id = (str(next(iter(each.cells.categories), "")) for each in (ids, other_ids))
        problem = say("join.no_match", file=table.file, other=other.file, ours=own_id, theirs=other_id)
        raise FairDeskError(problem, "demographics.id")
    line_of[conflicting] = -1
    lines = line_of[ours]
    counts = {
        "unmatched": int(unmatched.sum()),
        "disputed": int(((lines < 0) & ~unmatched).sum()),
        "shared_ids": int((ours >= 0).sum() - len(np.unique(ours[ours >= 0]))),
        "repeats": len(repeats),
        "unused": int((~np.isin(theirs, ours[ours >= 0])).sum()),
    }
    steps, notes = list(table.steps), list(table.notes)
    steps += [Step(say(f"step.{kind}", other=other.file), count, aside=True) for kind, count in counts.items() if count]
    notes += [say("in_file", file=other.file, problem=note) for note in other.notes]
    lacking = (kind for kind in ("unmatched", "disputed") if counts[kind])
    notes += [say(f"join.{kind}", other=other.file, count=counts[kind]) for kind in lacking]
    if loosely:
        notes.append(say("join.loosely", other=other.file))

    columns = dict(table.columns)
    for column in added:
        name = column.name
        while name in columns or table.find(name):
            name += " (demographics)"
        if name != column.name:
            notes.append(say("read.renamed", column=column.name, renamed=name))
        columns[name] = _take_rows(column, name, lines)
    return replace(table, columns=columns, steps=tuple(steps), notes=tuple(notes), demographics_sha256=other.sha256)


def _shared_codes(ids: Column, other_ids: Column) -> tuple[Codes, Codes, bool]:
    """A code for each row's id in both files, and whether it took ignoring case and leading zeros to match some."""
    exact = [in_one_chunk(pa.array(column.cells.categories.array, pa.large_string())) for column in (ids, other_ids)]
    keys, loosely = exact, False
    if (matched := _matched(exact)) < min(map(len, exact)):
        # Excel drops the zeros of 007 when it saves one of the two files. That is safe to undo if no two ids merge.
        loose = [pc.replace_substring_regex(cell_keys(texts), r"^0+(\d+)$", r"\1") for texts in exact]
        if all(len(pc.unique(texts)) == len(texts) for texts in loose) and _matched(loose) > matched:
            keys, loosely = loose, True
    for side in (0, 1) if not _matched(keys) else ():
        # An HMDA loan identifier holds the loan's number between the lender's LEI and two check digits.
        inner = [cell_keys(texts) for texts in exact]
        inner[side] = pc.replace_substring_regex(inner[side], _ULI, r"\1")
        inner = [pc.replace_substring_regex(texts, r"^0+(\d+)$", r"\1") for texts in inner]
        if all(len(pc.unique(texts)) == len(texts) for texts in inner) and _matched(inner):
            keys = inner
    codes = pc.dictionary_encode(pa.concat_arrays(keys)).indices.to_numpy()
    ours, theirs = (np.append(part, -1) for part in np.split(codes, [len(keys[0])]))
    return ours[ids.cells.codes], theirs[other_ids.cells.codes], loosely


def _matched(keys: list[Array]) -> int:
    return int(pc.sum(pc.is_in(keys[0], keys[1])).as_py() or 0)


def _differ(columns: list[Column], rows: Codes, others: Codes) -> Flags:
    differ = np.zeros(len(rows), bool)
    for column in columns if len(rows) else ():
        differ |= column.cells.codes[rows] != column.cells.codes[others]
    return differ


def _take_rows(column: Column, name: str, lines: Codes) -> Column:
    numbers = None if column.numbers is None else np.append(column.numbers, np.nan)[lines]
    text = None if column.text is None else column.text.take(lines, allow_fill=True)
    return replace(column, name=name, numbers=numbers, text=text)
