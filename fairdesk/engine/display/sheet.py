"""A result table, at full precision, as it goes to CSV, Excel and pandas."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from fairdesk.engine.i18n import Message, Translator
from fairdesk.engine.measure.counts import Share
from fairdesk.engine.measure.intervals import Estimate, rate_estimate
from fairdesk.engine.policy.rule import Line

TableValue = str | bool | int | float | None


@dataclass(frozen=True)
class Sheet:
    """`marked` are the line and the column of each cell that a workbook highlights."""

    name: str
    columns: tuple[str, ...]
    lines: list[tuple[TableValue, ...]]
    marked: frozenset[tuple[int, int]] = frozenset()


class ResultTable(NamedTuple):
    """A sheet before translation. `heading` is the column names, separated by spaces."""

    name: str
    heading: str
    lines: Iterable[Line]

    def sheet(self, translator: Translator) -> Sheet:
        columns = tuple(self.heading.split())
        cells = ([line.get(column) for column in columns] for line in self.lines)
        lines = [tuple(translator.render(x) if isinstance(x, Message) else x for x in line) for line in cells]
        return Sheet(self.name, columns, lines)


def cells(source: object, names: str) -> Line:
    """The attributes in the space-separated `names`, as cells."""
    return {name: getattr(source, name) for name in names.split()}


def estimate_cells(name: str, estimate: Estimate) -> Line:
    return {name: estimate.value, f"{name}_low": estimate.low, f"{name}_high": estimate.high}


def rate_cells(name: str, share: Share | None) -> Line:
    return estimate_cells(name, rate_estimate(share))


def limits(*names: str) -> str:
    return " ".join(f"{name}_low {name}_high" for name in names)


def with_limits(*names: str) -> str:
    return " ".join(f"{name} {limits(name)}" for name in names)
