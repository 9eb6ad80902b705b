"""A scorecard as a workbook whose formulas decide each line's applicant."""

import io
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from xlsxwriter import Workbook
from xlsxwriter.utility import xl_range_abs, xl_rowcol_to_cell

from fairdesk.engine.base import Translator, say
from fairdesk.engine.deployment.plan import Field, Plan, Value
from fairdesk.engine.exhibits.sheet import Sheet, TableValue
from fairdesk.engine.policies.models.scorecard import BASE, DECIMALS, UNSEEN, Bins, Scorecard, bin_places
from fairdesk.engine.study.cells import cell_key
from fairdesk.export.xlsx_file import HEADING, WRAPPED, write_cell

CARD = ("input", "bin", "low", "high", "values", "points", "reason", "cutoff")
LOW, HIGH, POINTS, CUTOFF = map(CARD.index, ("low", "high", "points", "cutoff"))
FIRST_BIN = 2
"""The line under the heading and the base points."""


def workbook_bytes(plan: Plan, card: Scorecard, cases: Sheet, notes: list[str], translator: Translator) -> bytes:
    """The workbook. `applicants` has the test cases; its formulas read `scorecard` and, for texts, `spellings`."""
    spellings = [list(_spellings(field, bins).items()) for field, bins in zip(plan.fields, card.bins, strict=True)]
    content = io.BytesIO()
    with Workbook(content, {"in_memory": True}) as book:
        heading = book.add_format(HEADING | WRAPPED)
        text, result = book.add_format({"quote_prefix": True}), book.add_format({"bold": True, "bg_color": "#FFF6D8"})

        def add(name: str, columns: list[str], lines: list[tuple[TableValue, ...]], width: int) -> Any:
            grid = book.add_worksheet(name)
            grid.set_column(0, len(columns) - 1, width)
            grid.freeze_panes(1, 0)
            for down, line in enumerate([tuple(columns), *lines]):
                for across, value in enumerate(line):
                    write_cell(grid, down, across, value, None, text if down else heading)
            return grid

        size = len(plan.fields)
        more = [f"{kind}: {each.name}" for kind in ("points", "bin") for each in plan.fields]
        grid = add("applicants", [*cases.columns, *more], [line[:size] for line in cases.lines], 14)
        grid.set_row(0, 48)
        for down, (line, places) in enumerate(zip(cases.lines, _places(plan, card, cases), strict=True), 1):
            points = [bins[place].points for bins, place in zip(card.bins, places, strict=True)]
            known = [*line[size:], *points, *(place + 1 for place in places)]
            for across, (formula, value) in enumerate(zip(_formulas(plan, card, spellings, down), known, strict=True)):
                grid.write_formula(
                    down, size + across, formula, result if across < 2 else None, "" if value is None else value
                )
        add("scorecard", list(CARD), list(_card_lines(plan, card, translator)), 22)
        listed = zip(plan.fields, spellings, strict=True)
        add("spellings", ["input", "text", "bin"], [(x.name, *each) for x, own in listed for each in own], 22)
        prose = book.add_format({"quote_prefix": True} | WRAPPED)
        grid = add("notes", ["notes"], [], 120)
        for down, note in enumerate([*notes, translator.render(say("deploy.workbook"))], 1):
            write_cell(grid, down, 0, note, None, prose)
    return content.getvalue()


def _card_lines(plan: Plan, card: Scorecard, translator: Translator) -> Iterator[tuple[TableValue, ...]]:
    yield BASE, None, None, None, None, card.base, None, plan.cutoff
    for field, bins in zip(plan.fields, card.bins, strict=True):
        for each in bins:
            title = each.kind if each.kind in ("missing", "other") else translator.format_field(each.title, "")
            yield field.name, title, each.low, each.high, each.listed, each.points, plan.reason(field)


def _places(plan: Plan, card: Scorecard, cases: Sheet) -> list[tuple[int, ...]]:
    """Each test case's bins, so that the formulas' results are stored for a reader that does not calculate."""
    frame = pd.DataFrame([line[: len(card.names)] for line in cases.lines], columns=list(card.names), dtype=object)
    matrix = np.asarray(card.encode(plan.saved.schema.from_frame(frame, card.names)), float)
    return list(
        zip(*(bin_places(*each).tolist() for each in zip(card.inputs, card.bins, matrix.T, strict=True)), strict=True)
    )


def _spellings(field: Field, bins: Bins) -> dict[str, int]:
    """The number of the bin for each text that is not a plain number in a range."""

    def number(value: Value) -> int:
        code = np.nan if value is None else codes.get(value, UNSEEN) if isinstance(value, str) else value
        return int(bin_places(field.input, bins, np.array([code], float))[0]) + 1

    codes = {key: code for code, key in enumerate(field.input.categories)}
    listed = [value for each in bins for value in each.values]
    values: dict[str, Value] = {cell_key(each): float(each) if field.is_number else cell_key(each) for each in listed}
    values |= {cell_key(old): new for old, new in field.numbers.items()} | field.words
    return {text: number(value) for text, value in values.items()}


def _formulas(plan: Plan, card: Scorecard, spellings: list[list[tuple[str, int]]], down: int) -> list[str]:
    """One line's formulas: `approved`, `score`, each input's points, and the number of each input's bin."""
    size, points, numbers, blanks = len(plan.fields), [], [], []
    first_bin, first_spelling = FIRST_BIN, 1
    for place, (field, bins, own) in enumerate(zip(plan.fields, card.bins, spellings, strict=True)):
        cell, number = xl_rowcol_to_cell(down, place), xl_rowcol_to_cell(down, 2 * size + 2 + place)
        points.append(
            f"=INDEX(scorecard!{xl_range_abs(first_bin, POINTS, first_bin + len(bins) - 1, POINTS)},{number})"
        )
        numbers.append(
            "=" + _bin_formula(field, bins, cell, first_bin, range(first_spelling, first_spelling + len(own)))
        )
        blanks += [f"{number}={_number_of(bins, 'missing')}"] if field in plan.application else []
        first_bin, first_spelling = first_bin + len(bins), first_spelling + len(own)
    score = xl_rowcol_to_cell(down, size + 1)
    added = f"{xl_rowcol_to_cell(down, size + 2)}:{xl_rowcol_to_cell(down, 2 * size + 1)}"
    return [
        f'=IF({score}="",0,IF({score}{">=" if plan.higher_is_better else "<"}{_on_card(1, CUTOFF)},1,0))',
        f'=IF(AND({",".join(blanks) or "FALSE"}),"",ROUND({_on_card(1, POINTS)}+SUM({added}),{DECIMALS}))',
        *points,
        *numbers,
    ]


def _on_card(down: int, across: int) -> str:
    return f"scorecard!{xl_rowcol_to_cell(down, across, True, True)}"


def _number_of(bins: Bins, kind: str) -> int:
    return next(place for place, each in enumerate(bins, 1) if each.kind == kind)


def _bin_formula(field: Field, bins: Bins, cell: str, first: int, spellings: range) -> str:
    text, missing = f"LOWER({cell})", _number_of(bins, "missing")
    for pair in field.changes:
        text = "SUBSTITUTE({},{},{})".format(text, *('"' + each.replace('"', '""') + '"' for each in pair))
    text = f"TRIM({text})"
    if field.is_number:
        ranges, value = [each for each in bins if each.kind == "range"], f"VALUE({cell})"
        last = first + len(ranges) - 1
        found = (
            f"1+SUMPRODUCT(--(scorecard!{xl_range_abs(first, HIGH, last - 1, HIGH)}<{value}))"
            if last > first
            else f"1+0*{value}"
        )
        outside = [f"{value}<={_on_card(first, LOW)}"] * (ranges[0].low is not None)
        outside += [f"{value}>{_on_card(last, HIGH)}"] * (ranges[-1].high is not None)
        found = f"IF(OR({','.join(outside)}),{_number_of(bins, 'other')},{found})" if outside else found
        found = f"IFERROR({found},{missing})"
    else:
        found = str(_number_of(bins, "other"))
    if spellings:
        texts, numbers = (f"spellings!{xl_range_abs(spellings[0], across, spellings[-1], across)}" for across in (1, 2))
        listed = f"SUMPRODUCT(EXACT({texts},{text})*{numbers})"
        found = f"IF({listed}>0,{listed},{found})"
    return f'IF({text}="",{missing},{found})'
