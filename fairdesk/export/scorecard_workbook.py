"""A scorecard as a workbook whose formulas decide each line's applicant."""

import io
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from xlsxwriter import Workbook
from xlsxwriter.utility import xl_range, xl_range_abs, xl_rowcol_to_cell

from fairdesk.engine.base import Translator, say
from fairdesk.engine.deployment.plan import Field, Plan, Sum, Value
from fairdesk.engine.exhibits.sheet import Sheet, TableValue
from fairdesk.engine.policies.models.scorecard import BASE, DECIMALS, UNSEEN, Bins, Scorecard, bin_places
from fairdesk.engine.study.cells import cell_key
from fairdesk.export.xlsx_file import HEADING, WRAPPED, write_cell

CARD = ("input", "bin", "low", "high", "values", "points", "reason", "cutoff", "closed")
LOW, HIGH, POINTS, CUTOFF = map(CARD.index, ("low", "high", "points", "cutoff"))
Cards = list[tuple[Sum, Scorecard]]


def workbook_bytes(plan: Plan, cases: Sheet, notes: list[str], translator: Translator) -> bytes:
    """The workbook. `applicants` has the test cases; its formulas read `scorecard` and, for texts, `spellings`.

    After `approved`, each sum has its total, its inputs' points, and the numbers of their bins.
    """
    kept = slice(1, len(plan.saved.columns) + 3)
    cases = Sheet(cases.name, cases.columns[kept], [line[kept] for line in cases.lines])
    cards = [(own, own.card) for own in plan.sums if own.card]
    inputs = (each for own, card in cards for each in zip(own.fields, card.bins, strict=True))
    spellings = {field.alias: _spellings(field, bins) for field, bins in inputs}
    content = io.BytesIO()
    with Workbook(content, {"in_memory": True}) as book:
        heading = book.add_format(HEADING | WRAPPED)
        text, result = book.add_format({"quote_prefix": True}), book.add_format({"bold": True, "bg_color": "#FFF6D8"})

        def add(
            name: str, columns: list[str], lines: list[tuple[TableValue, ...]], width: int, body: Any = text
        ) -> Any:
            grid = book.add_worksheet(name)
            grid.set_column(0, len(columns) - 1, width)
            grid.freeze_panes(1, 0)
            for down, line in enumerate([tuple(columns), *lines]):
                for across, value in enumerate(line):
                    write_cell(grid, down, across, value, None, body if down else heading)
            return grid

        size, titles = len(plan.saved.columns), [cases.columns[-1], *(f"reach {at}" for at in range(1, len(cards)))]
        columns = list(cases.columns[:-1])
        for at, (title, own) in enumerate(zip(titles, plan.sums, strict=True)):
            own_columns = (
                f"{title + ' ' if at else ''}{kind}: {x.name}" for kind in ("points", "bin") for x in own.fields
            )
            columns += [title, *own_columns]
        grid = add("applicants", columns, [line[:size] for line in cases.lines], 14)
        grid.set_row(0, 48)
        for down, known in enumerate(_results(plan, cards, cases), 1):
            for across, (formula, value) in enumerate(zip(_formulas(plan, cards, spellings, down), known, strict=True)):
                style = result if across < 2 else None
                grid.write_formula(down, size + across, formula, style, "" if pd.isna(value) else value)
        add("scorecard", list(CARD), list(_card_lines(plan, cards, translator)), 22)
        listed = [(x.name, *each) for x in plan.fields for each in spellings[x.alias].items()]
        add("spellings", ["input", "text", "bin"], list(listed), 22)
        prose = book.add_format({"quote_prefix": True} | WRAPPED)
        add("notes", ["notes"], [(each,) for each in (*notes, translator.render(say("deploy.workbook")))], 120, prose)
    return content.getvalue()


def _card_lines(plan: Plan, cards: Cards, translator: Translator) -> Iterator[tuple[TableValue, ...]]:
    for at, (own, card) in enumerate(cards):
        yield BASE, f"reach {at}" if at else None, None, None, None, card.base, None, own.cutoff
        for field, bins in zip(own.fields, card.bins, strict=True):
            for each in bins:
                title = each.kind if each.kind in ("missing", "other") else translator.format_field(each.title, "")
                reason, closed = plan.reason(own.corrected or field), each.closed if each.kind == "range" else None
                yield field.name, title, each.low, each.high, each.listed, each.points, reason, None, closed


def _results(plan: Plan, cards: Cards, cases: Sheet) -> list[list[float]]:
    """The formulas' results are stored too, for a reader that does not calculate."""
    frame = pd.DataFrame(cases.lines, columns=list(cases.columns), dtype=object)
    table, columns = plan.saved.schema.from_frame(frame.iloc[:, :-2], plan.saved.columns), []
    for own, card in cards:
        matrix = np.asarray(card.encode(table), float)
        columns += [card.score(matrix, lambda: None) if own.is_rounded else matrix[:, 0], *card.points(matrix).T]
        columns += [bin_places(*each) + 1.0 for each in zip(card.inputs, card.bins, matrix.T, strict=True)]
    return list(np.column_stack([frame.iloc[:, -2:].to_numpy(float), *columns[1:]]).tolist())


def _spellings(field: Field, bins: Bins) -> dict[str, int]:
    """The number of the bin for each text that is not a plain number in a range."""

    def number(value: Value) -> int:
        code = np.nan if value is None else codes.get(value, UNSEEN) if isinstance(value, str) else value
        return int(bin_places(field.input, bins, np.array([code], float))[0]) + 1

    codes = {key: code for code, key in enumerate(field.input.categories)}
    listed = [value for each in bins for value in each.values]
    values: dict[str, Value] = {cell_key(each): float(each) if field.is_number else cell_key(each) for each in listed}
    values |= {cell_key(old): new for old, new in field.numbers.items()} | field.words
    if field.has_codes:
        values |= {f"{text}.00": value for text, value in values.items() if text.isdigit()}
    return {text: number(value) for text, value in values.items()}


def _formulas(plan: Plan, cards: Cards, spellings: dict[str, dict[str, int]], down: int) -> list[str]:
    """Of `approved`, and then of each sum's columns."""
    names, application = plan.saved.columns, {each.alias for each in plan.application}
    formulas: list[str] = []
    tests, blanks, line, spelling = [], [], 1, 1
    for own, card in cards:
        across, size, base, points, numbers = len(names) + 1 + len(formulas), len(own.fields), line, [], []
        total = xl_rowcol_to_cell(down, across)
        added = f"{_on_card(base, POINTS)}+SUM({xl_range(down, across + 1, down, across + size)})"
        added, line = f"ROUND({added},{DECIMALS})" if own.is_rounded else added, line + 1
        for place, (field, bins) in enumerate(zip(own.fields, card.bins, strict=True), across + 1):
            cell, number = xl_rowcol_to_cell(down, names.index(field.name)), xl_rowcol_to_cell(down, place + size)
            blank = f"{number}={_number_of(bins, 'missing')}"
            listed = range(spelling, spelling + len(spellings[field.alias]))
            points.append(f"INDEX(scorecard!{xl_range_abs(line, POINTS, line + len(bins) - 1, POINTS)},{number})")
            numbers.append(_bin_formula(field, bins, cell, line, listed))
            if field is own.corrected:
                points[-1] = f'IF({blank},"",{points[-1]}+{_value_formula(field, cell)})'
                added = f'IF({blank},"",{added})'
            blanks += [blank] if field.alias in application else []
            line, spelling = line + len(bins), listed.stop
        tests.append(f'{total}<>"",{total}{">=" if own.higher_is_better else "<"}{_on_card(base, CUTOFF)}')
        formulas += [added, *points, *numbers]
    score = f'IF(AND({",".join(blanks) or "FALSE"}),"",{formulas[0]})'
    return [f"={each}" for each in (f"IF(AND({','.join(tests)}),1,0)", score, *formulas[1:])]


def _value_formula(field: Field, cell: str) -> str:
    """A score that is not blank, after the study's recodes."""
    value = f"VALUE({cell})"
    for old, new in ({cell_key(old): new for old, new in field.numbers.items()} | field.words).items():
        value = value if new is None else f"IF(EXACT({_text_formula(field, cell)},{_quoted(old)}),{new},{value})"
    return value


def _quoted(text: str) -> str:
    return f"CHAR({ord(text)})" if text in ("\r", "\n") else '"' + text.replace('"', '""') + '"'


def _text_formula(field: Field, cell: str) -> str:
    text = f"LOWER({cell})"
    for old, new in field.changes:
        text = f"SUBSTITUTE({text},{_quoted(old)},{_quoted(new)})"
    return f"TRIM({text})"


def _on_card(down: int, across: int) -> str:
    return f"scorecard!{xl_rowcol_to_cell(down, across, True, True)}"


def _number_of(bins: Bins, kind: str) -> int:
    return next(place for place, each in enumerate(bins, 1) if each.kind == kind)


def _bin_formula(field: Field, bins: Bins, cell: str, first: int, spellings: range) -> str:
    text, missing = _text_formula(field, cell), _number_of(bins, "missing")
    if field.is_number:
        ranges, value = [each for each in bins if each.kind == "range"], f"VALUE({cell})"
        last = first + len(ranges) - 1
        edges = enumerate(ranges[:-1], first)
        passed = (f"({value}{'>' if x.has_high else '>='}{_on_card(at, HIGH)})" for at, x in edges)
        found = "+".join([f"1+0*{value}", *passed])
        outside = [f"{value}{'<' if ranges[0].has_low else '<='}{_on_card(first, LOW)}"] * (ranges[0].low is not None)
        if ranges[-1].high is not None:
            outside.append(f"{value}{'>' if ranges[-1].has_high else '>='}{_on_card(last, HIGH)}")
        found = f"IF(OR({','.join(outside)}),{_number_of(bins, 'other')},{found})" if outside else found
        # VALUE alone would take "10+" for 10, and "1-2" for a date.
        is_word = f'AND(ISTEXT({cell}),ISERROR(VALUE(TRIM({cell})&"E0")),ISERROR(SEARCH("e",{cell})))'
        found = f"IF({is_word},{missing},IFERROR({found},{missing}))"
    else:
        found = str(_number_of(bins, "other"))
    if spellings:
        texts, numbers = (f"spellings!{xl_range_abs(spellings[0], across, spellings[-1], across)}" for across in (1, 2))
        listed = f"SUMPRODUCT(EXACT({texts},{text})*{numbers})"
        found = f"IF({listed}>0,{listed},{found})"
    return f'IF({text}="",{missing},{found})'
