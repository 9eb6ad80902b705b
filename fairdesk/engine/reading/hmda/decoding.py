"""Turns an HMDA file's codes into words and blanks, and adds the columns that the standard study reads."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fairdesk.engine.base import Message, say
from fairdesk.engine.reading.column_types import with_basic_type
from fairdesk.engine.reading.hmda import fields as hmda
from fairdesk.engine.reading.hmda.groups import DERIVED, Fields, with_one_reference
from fairdesk.engine.reading.numbers import matches, parse_numbers, to_floats
from fairdesk.engine.reading.raw_table import RawColumn, RawTable, is_text
from fairdesk.engine.reading.table import Flags, Floats
from fairdesk.engine.study.cells import cell_key
from fairdesk.engine.study.reading import ColumnSettings, DecimalMark

ELDER_AGE, OLDER, YOUNGER = 62, "62 or older", "under 62"
_ABSENT = ("", "na", "exempt")
_EXEMPT = "1111"
_MOST_EXAMPLES = 3
# After five units or more, the first that applies is the product. Any other loan goes by its purpose.
_PRODUCTS = {
    ("reverse_mortgage", 1): "Reverse mortgage",
    ("business_or_commercial_purpose", 1): "Business purpose",
    ("open_end_line_of_credit", 1): "Open-end line of credit",
    ("construction_method", 2): "Manufactured home",
}


def decoded(table: RawTable, decimal: DecimalMark | None) -> RawTable:
    """The table, which has HMDA's names, with words for codes and the added columns. Other columns stay as they are."""
    given = {column.name: with_basic_type(column) for column in table.columns}
    coded = {name: hmda.Cells.of(column.values) for name, column in given.items() if name in hmda.CODES}
    fields = {name: _field(column, coded) for name, column in given.items()}
    added = [*_groups(given, coded), _product(coded, fields), *_flags(coded), *_year(fields), *_ordered_debt(fields)]
    added += _prices(given, fields, coded["action_taken"].among([1]), decimal)
    # A file's own column, such as `product`, that has an added one's name is then renamed, with a note.
    first = {column.name: column for column in reversed(table.columns)}
    hidden = {column.name for column in added}.difference(hmda.NUMBERS)
    own = [column for column in table.columns if column is not first[column.name] or column.name in hidden]
    columns = fields | {column.name: column for column in added}
    return replace(table, columns=[*columns.values(), *own], notes=(*table.notes, *_unknown_codes(coded)))


def with_field_types(columns: Mapping[str, ColumnSettings]) -> dict[str, ColumnSettings]:
    """The study's settings, and the type of each field that looks like a number and is none."""
    settings, stated = dict(columns), {cell_key(name): name for name in columns}
    for name in (stated.get(field, field) for field in hmda.TEXTS):
        own = settings.get(name, ColumnSettings())
        settings[name] = own.model_copy(update={"type": own.type or "text"})
    return settings


def _field(column: RawColumn, coded: Fields) -> RawColumn:
    name = column.name
    if name in coded:
        return coded[name].changed(partial(_word, hmda.CODES[name])).column(name)
    if name in (*hmda.NUMBERS, *hmda.AGES):
        return _blanked(column, _is_missing(column))
    if name in (*hmda.TEXTS, *hmda.DATES) or name.endswith("_above_62"):
        return hmda.Cells.of(column.values).changed(partial(_text, name)).column(name)
    return column


def _word(words: Mapping[str, str], code: str) -> str:
    return "" if code == _EXEMPT or code.casefold() in _ABSENT else words.get(code, code)


def _text(name: str, text: str) -> str:
    if text.casefold() in _ABSENT:
        return ""
    if name in hmda.DATES:
        return re.sub(r"^(\d{4})(\d\d)(\d\d)$", r"\1-\2-\3", text)
    return text.zfill(hmda.DIGITS.get(name, 0)) if text.isdigit() else text


def _is_missing(column: RawColumn) -> Flags:
    codes = (rf"{code}(?:\.0)?" for code in hmda.MISSING.get(column.name, ()))
    return matches(pc.cast(column.values, pa.large_string()), rf"(?i)^\s*(?:{'|'.join([*_ABSENT[1:], *codes])})\s*$")


def _blanked(column: RawColumn, where: Flags) -> RawColumn:
    blank = pa.scalar("" if is_text(column.values) else None, column.values.type)
    return replace(column, values=pc.if_else(pa.array(where), blank, column.values))


def _unknown_codes(coded: Fields) -> Iterator[Message]:
    for name, cells in coded.items():
        words = hmda.CODES[name]
        if unknown := sorted({text for text in cells.texts if text not in words and _word(words, text)}):
            rows = int(cells.among(unknown).sum())
            yield say("hmda.unknown_codes", column=name, rows=rows, codes=tuple(unknown[:_MOST_EXAMPLES]))


def _groups(given: Mapping[str, RawColumn], coded: Fields) -> Iterator[RawColumn]:
    """The groups that the file lacks and that its codes tell."""
    filed = {name: hmda.Cells.of(given[name].values) for name in DERIVED if name in given}
    found = {name: derive(coded) for name, (derive, field) in DERIVED.items() if name not in filed and field in coded}
    if {"derived_race", "derived_ethnicity"} <= (both := filed | found).keys():
        found |= with_one_reference(both["derived_race"], both["derived_ethnicity"])
    yield from (cells.column(name) for name, cells in found.items())
    if not given.keys().isdisjoint(("applicant_age", "applicant_age_above_62")):
        yield _age(given)


def _age(given: Mapping[str, RawColumn]) -> RawColumn:
    """The first applicant's age group. A public file's band from 55 to 64 says nothing, so its flag comes first."""
    column = given.get("applicant_age") or given["applicant_age_above_62"]
    ages = hmda.Cells.of(_blanked(column, _is_missing(column)).values)
    older = ages.where(lambda age: (found := re.match(r">?(\d+)", age)) and int(found[1]) >= ELDER_AGE)
    younger = ages.where(lambda age: (found := re.search(r"(\d+)$", age)) and int(found[1]) < ELDER_AGE)
    if flag := given.get("applicant_age_above_62"):
        answers = hmda.Cells.of(flag.values).changed(str.casefold)
        older, younger = answers.among(["yes"]) | (older & ~answers.among(["no"])), younger | answers.among(["no"])
    return hmda.Cells.chosen({OLDER: older, YOUNGER: younger}, "").column("age")


def _product(coded: Fields, fields: Mapping[str, RawColumn]) -> RawColumn:
    products = {product: coded[name].among([code]) for (name, code), product in _PRODUCTS.items() if name in coded}
    if units := fields.get("total_units"):
        many = hmda.Cells.of(units.values).where(lambda text: (least := re.search(r"\d+", text)) and int(least[0]) > 4)
        products = {"Multifamily": many} | products
    if purpose := coded.get("loan_purpose"):
        products |= {name: purpose.among([code]) for code, name in hmda.CODES["loan_purpose"].items()}
    return hmda.Cells.chosen({"": coded["action_taken"].among([])} | products, "").column("product")


def _flags(coded: Fields) -> Iterator[RawColumn]:
    for name, codes in (("purchased_loan", [6]), ("preapproval_only", [7, 8])):
        yield hmda.Cells.chosen({"Yes": coded["action_taken"].among(codes)}, "No").column(name)
    if other := coded.get("co_applicant_sex"):
        yield hmda.Cells.chosen({"No": other.among(["", 5])}, "Yes").column("co_applicant")


def _year(fields: Mapping[str, RawColumn]) -> Iterator[RawColumn]:
    """A register has its year only in its dates."""
    if "activity_year" not in fields and (dates := fields.get("action_taken_date")):
        years = hmda.Cells.of(dates.values).changed(lambda day: "".join(re.findall(r"\b20\d\d\b", day)[:1]))
        yield years.column("activity_year")


def _ordered_debt(fields: Mapping[str, RawColumn]) -> Iterator[RawColumn]:
    """The debt ratio with a number for each band, and the file's own cells beside it. Nothing if it has no bands."""
    if (column := fields.get(hmda.DEBT_RATIO)) and (cells := hmda.Cells.of(column.values)).among(hmda.DEBT_BANDS).any():
        yield cells.changed(lambda text: str(hmda.DEBT_BANDS.get(text, text))).column(column.name)
        yield cells.column(hmda.DEBT_AS_FILED)


def _prices(
    given: Mapping[str, RawColumn], fields: Mapping[str, RawColumn], originated: Flags, decimal: DecimalMark | None
) -> Iterator[RawColumn]:
    if spread := fields.get("rate_spread"):
        yield _blanked(spread, ~originated)
        yield replace(spread, name="rate_spread_as_reported")
    for name in ("discount_points", "lender_credits", "origination_charges"):
        if (dollars := fields.get(name)) and "loan_amount" in fields:
            # A blank means that none were paid, and NA that the loan has no such field.
            paid = np.where(hmda.Cells.of(given[name].values).among([""]), 0, _numbers(dollars, decimal))
            amount = _numbers(fields["loan_amount"], decimal)
            percent = np.round(100 * paid / np.where(originated & (amount > 0), amount, np.nan), 4)
            yield RawColumn(f"{name}_percent", pa.array(percent, from_pandas=True))


def _numbers(column: RawColumn, decimal: DecimalMark | None) -> Floats:
    if not is_text(column.values):
        return to_floats(column.values)
    cells = hmda.Cells.of(column.values)
    parsed = parse_numbers(pa.array(cells.texts), column.numeric_cells)
    return parsed.numbers(decimal or max(parsed.marks, default="."))[cells.places]
