"""Reads each applicant's outcome, decision, weight and profit."""

import numpy as np
import pandas as pd

from fairdesk.engine.base import FairDeskError, say
from fairdesk.engine.portfolio.groups import commonest, value_counts
from fairdesk.engine.reading.table import Codes, Column, Flags, Floats, Table
from fairdesk.engine.study.cells import Cell, cell_text
from fairdesk.engine.study.schema import LARGEST, Existing, Money, Outcome

GOOD, BAD, NO_OUTCOME = 0, 1, 2
MOST_APPLICANTS = 1e12


def numbers_of(table: Table, name: str, setting: str | None) -> Floats:
    """The column of a `setting` must be small enough to add up. A model's input need not be."""
    column = table.column(name, setting)
    if column.is_empty().all():
        return np.full(table.rows, np.nan)
    if setting:
        _refuse_huge(table, column, setting)
    if column.type != "number" or column.numbers is None:
        raise FairDeskError(say("column.not_numbers", column=column.name, found=commonest(column, most=3)), setting)
    return column.numbers


def _refuse_huge(table: Table, column: Column, setting: str) -> None:
    if (numbers := column.numbers) is None:
        # One very long whole number makes the reader take the column for codes.
        values = pd.to_numeric(pd.Series(column.cells.categories), errors="coerce").to_numpy(float)
        numbers = np.append(values, np.nan)[column.cells.codes]
    _check_range(table, column.name, numbers, np.isfinite(numbers) & (np.abs(numbers) >= LARGEST), setting)


def _check_range(table: Table, name: str, numbers: Floats, wrong: Flags, setting: str | None) -> None:
    if wrong.any():
        problem = say("column.out_of_range", column=name, rows=table.count(wrong), example=f"{numbers[wrong][0]:g}")
        raise FairDeskError(problem, setting)


def amounts_of(table: Table, amount: float | str, setting: str | None) -> Floats:
    """A constant for every row, or a non-negative column."""
    if not isinstance(amount, str):
        return np.broadcast_to(np.float64(amount), table.rows)
    amounts = numbers_of(table, amount, setting)
    if (wrong := (amounts < 0) | np.isinf(amounts)).any():
        problem = say("column.negative", column=amount, rows=table.count(wrong), example=float(amounts[wrong][0]))
        raise FairDeskError(problem, setting)
    _check_range(table, amount, amounts, amounts >= LARGEST, setting)
    return amounts


def read_weight(table: Table, name: str | None) -> Floats:
    weight = amounts_of(table, name or 1.0, "data.weight")
    if name and (empty := np.isnan(weight)).any():
        raise FairDeskError(say("weight.missing", column=name, rows=table.count(empty)), "data.weight")
    if name:
        _check_range(table, name, weight, (weight > 0) & (weight < 1 / LARGEST), "data.weight")
        if weight.sum() > MOST_APPLICANTS:
            _check_range(table, name, weight, weight == weight.max(), "data.weight")
    return weight


def read_outcome(table: Table, outcome: Outcome | None) -> Codes:
    codes = np.full(table.rows, NO_OUTCOME, np.int8)
    if outcome:
        column = table.column(outcome.column, "outcome.column")
        # A book that is younger than its window may have no default, or no outcome at all.
        if outcome.window_months and column.is_empty().all():
            return codes
        good, bad = _binary_masks(column, "outcome", {"good": outcome.good, "bad": outcome.bad})
        if not bad.any() and not outcome.window_months:
            raise FairDeskError(say("outcome.one_class", column=column.name, found=commonest(column)), "outcome.column")
        codes[good], codes[bad] = GOOD, BAD
    return codes


def read_decision(table: Table, existing: Existing) -> tuple[Flags, Flags]:
    """The rows that the lender approved, and those that it refused. A withdrawn file is neither."""
    assert existing.decision
    column = table.column(existing.decision, "existing.decision")
    refused, withdrawn = column.is_among(existing.refused), column.is_among(existing.withdrawn)
    # If every decision is a refusal, finding no approval is not a typing error.
    if refused.any() and (refused | withdrawn | column.is_empty()).all():
        return np.zeros(table.rows, bool), refused
    return _binary_masks(column, "existing", {"approved": existing.approved, "refused": existing.refused}, withdrawn)


def read_refusals(table: Table, existing: Existing | None) -> Flags | None:
    """The rows that the lender did not approve, by its decision or else by its cut-off. None if it has neither."""
    if existing and existing.decision:
        return ~table.column(existing.decision).is_among((*existing.approved, *existing.withdrawn))
    if existing and existing.audited_score and existing.cutoff is not None:
        below = numbers_of(table, existing.audited_score, "existing.score") < existing.cutoff
        return below if existing.favours_high else ~below
    return None


def known_chances(outcome: Codes) -> Floats:
    """Each loan's chance of repayment as the file has it: 1 or 0, and NaN where it has no outcome."""
    return np.array([1.0, 0.0, np.nan])[outcome]


def read_profit(table: Table, money: Money, chance: Floats) -> Floats:
    """The profit to expect from approving each applicant, given their chance of repayment. NaN where it is unknown."""
    gain, loss = amounts_of(table, money.gain, "money.gain"), amounts_of(table, money.loss, "money.loss")
    amount = amounts_of(table, money.amount or 1.0, "money.amount")
    for key, values in (("gain", gain), ("loss", loss), ("amount", amount)):
        if np.isnan(values).all():
            raise FairDeskError(say("column.empty", column=getattr(money, key)), f"money.{key}")
    return expected_profit(chance, gain, loss) * amount


def expected_profit(chance: Floats, gain: Floats, loss: Floats) -> Floats:
    """A loan that is sure to be repaid needs no loss to be known, and one that is sure to default no gain."""
    return np.where(chance == 0, 0, chance * gain) - np.where(chance == 1, 0, (1 - chance) * loss)


def _binary_masks(
    column: Column, section: str, values: dict[str, tuple[Cell, ...]], neither: Flags | np.bool_ = np.False_
) -> tuple[Flags, Flags]:
    """The rows that hold the `values` of each of two keys. The second's may be left out if one other value occurs."""
    keys, (yes, no) = list(values), values.values()
    found, given = column.is_among(yes), tuple(map(cell_text, yes))
    if not found.any():
        problem = say("values.absent", column=column.name, given=given, found=commonest(column))
        raise FairDeskError(problem, f"{section}.{keys[0]}")
    others = ~found & ~neither & ~column.is_empty()
    if not no:
        if len(value_counts(column, others)) > 1:
            problem = say(f"{section}.which_others", column=column.name, given=given, found=commonest(column))
            raise FairDeskError(problem, f"{section}.{keys[1]}")
        return found, others
    opposite = others & column.is_among(no)
    if others.any() and not opposite.any():
        problem = say("values.absent", column=column.name, given=tuple(map(cell_text, no)), found=commonest(column))
        raise FairDeskError(problem, f"{section}.{keys[1]}")
    return found, opposite
