"""Whether the prices are in the unit that the study states. Every limit here is in percent."""

import re
from dataclasses import replace

import numpy as np

from fairdesk.engine.base import Message, Value, say
from fairdesk.engine.portfolio.loan_fields import numbers_of, read_refusals
from fairdesk.engine.reading.table import Flags, Floats, Table
from fairdesk.engine.study.cells import heading_words
from fairdesk.engine.study.schema import BASIS_POINTS, Existing, PriceUnit

LOWEST_SPREAD, SMALLEST_SPREAD, SMALLEST_RATE = -20.0, 0.1, 0.4
# A rate written as a fraction is under SMALLEST_RATE, one in percent is from 1 to HIGH, and basis points are above.
HIGH, HIGHEST_RATE, CLEARLY_HIGH = 50.0, 100.0, 200.0
_LIMITS = (LOWEST_SPREAD, 0.0, SMALLEST_SPREAD, SMALLEST_RATE, 1.0, HIGH, HIGHEST_RATE, CLEARLY_HIGH)
_SPREAD = re.compile(r".*spreads?|margins?|marges?|markups?|overages?|points|ecart|majoration")


def price_limits(unit: PriceUnit) -> tuple[float, ...]:
    """The prices across which a large file's rows must not be averaged, if their unit is to be checked."""
    return tuple(limit * 100 / scale for limit in _LIMITS) if (scale := BASIS_POINTS[unit]) else ()


def check_prices(table: Table, existing: Existing, weight: Floats) -> tuple[Table, PriceUnit | None, list[Message]]:
    """The table without the prices that are in another unit than the rest, and the unit, unless it is in doubt."""
    if not existing.price or (scale := BASIS_POINTS[unit := existing.price_unit]) is None:
        return table, existing.price_unit if existing.price else None, []
    prices, column = numbers_of(table, existing.price, "existing.price"), table.column(existing.price)
    percent, refused = np.nan_to_num(prices * scale / 100), read_refusals(table, existing)
    # A price of 0 is the same in every unit.
    weight = weight * (percent != 0) * (True if refused is None else ~refused)
    if not weight.any():
        return table, unit, []
    is_spread = any(map(_SPREAD.fullmatch, heading_words(column.name))) or bool(weight @ (percent < 0))
    names: dict[str, Value] = {"column": column.name, "unit": say(f"unit.{unit}")}
    high, warnings = _far_too_high(percent, weight), []
    # Where a spread in basis points comes down to the range of those in percent, nothing tells the two apart.
    near = weight * (high & (np.abs(percent) <= CLEARLY_HIGH))
    if near.sum() >= 5 and near.sum() > weight @ high / 10:
        return table, None, [say("price.mixed_units", **names)]
    strays = (high | (False if is_spread else _fractions_among_rates(percent, weight * ~high))) & (weight > 0)
    if strays.any():
        example, weight = float(prices[strays].max()), weight * ~strays
        warnings.append(say("price.strays", rows=table.count(strays), example=example, **names))
        table = without_prices(table, column.name, strays)
    if _in_another_unit(percent, weight, is_spread or unit != "percent"):
        mean = float(weight @ np.nan_to_num(prices) / weight.sum())
        return table, None, [*warnings, say("price.other_unit", mean=mean, **names)]
    return table, unit, warnings


def without_prices(table: Table, name: str, rows: Flags) -> Table:
    column = table.column(name)
    return table.with_column(replace(column, numbers=np.where(rows, np.nan, column.floats)))


def _times_as_large(percent: Floats, first: Floats, second: Floats) -> float:
    """The ratio of two weighted means of the prices' sizes, or 0 if either has no weight."""
    if not first.any() or not second.any():
        return 0.0
    return float(np.average(np.abs(percent), weights=first) / np.average(np.abs(percent), weights=second))


def _far_too_high(percent: Floats, weight: Floats) -> Flags:
    """Such as 650 among rates of 6.5, or a code of 9999."""
    high = np.abs(percent) > HIGH
    apart = weight @ high <= 0.9 * weight.sum() and _times_as_large(percent, weight * high, weight * ~high) >= 30
    return np.asarray(high & apart)


def _fractions_among_rates(percent: Floats, weight: Floats) -> Flags:
    """Such as 0.065 among rates of 6.5, with next to nothing between the two."""
    low, usual = percent < SMALLEST_RATE, percent >= 1
    apart = weight @ (~low & ~usual) <= weight @ low / 10
    return np.asarray(low & (apart and 30 <= _times_as_large(percent, weight * usual, weight * low) <= 300))


def _in_another_unit(percent: Floats, weight: Floats, may_be_small: bool) -> bool:
    def share(rows: Flags) -> float:
        return float(weight @ rows / weight.sum())

    if share(percent > HIGHEST_RATE) >= 0.1 or share(percent < LOWEST_SPREAD) >= 0.02:
        return True
    if may_be_small:
        return share(np.abs(percent) < SMALLEST_SPREAD) >= 0.95
    return share(percent < SMALLEST_RATE) >= 0.99
