"""The columns that are read from a large file, and those whose numbers can be averaged."""

from collections.abc import Iterable, Iterator
from contextlib import suppress

from fairdesk.engine.large_files.aggregate import Breakpoints
from fairdesk.engine.large_files.column_types import ColumnTypes
from fairdesk.engine.portfolio.estimated_groups import cell_column
from fairdesk.engine.portfolio.price_units import price_limits
from fairdesk.engine.reading.table import Table
from fairdesk.engine.study import Study
from fairdesk.engine.study.cells import REST, UNKNOWN, Selector, cell_key, parse_band
from fairdesk.engine.study.columns import declared_columns

_UNREAD = ("data.id", "existing.decided_by", "model.", "split.", "restitution.", "column.")
# A negative sum is an error, whose message quotes it.
_SUM = Breakpoints((0.0,), floor=0.0)


def columns_read(study: Study, header: Table) -> list[str]:
    """The columns that the audit needs, in the file's order."""
    declared = ((name, setting) for name, role, setting in declared_columns(study) if role != "personal")
    named = {header.column(name, setting).name for name, setting in declared if not setting.startswith(_UNREAD)}
    return [name for name in header.columns if name in named]


def columns_aggregated(study: Study, header: Table) -> list[str]:
    """The columns that are read, and each estimated attribute's cells."""
    return [*columns_read(study, header), *(cell_column(each.label) for each in study.attribute if each.estimation)]


def columns_to_estimate(study: Study, header: Table) -> list[str]:
    names = (name for each in study.attribute if each.estimation for name in (each.column, *each.sources.values()))
    decided = study.existing and (study.existing.decision or study.existing.score)
    return list(dict.fromkeys(header.column(name).name for name in (*names, decided) if name))


def averaged_columns(study: Study, header: Table, types: ColumnTypes, few: int) -> dict[str, Breakpoints]:
    """The columns of which a mean will do, between breakpoints. One cut into bands keeps up to `few` values."""
    found: dict[str, Breakpoints] = {}
    exact = set()
    for given, breakpoints, banded in _uses(study):
        if not isinstance(given, str):
            continue
        name = header.column(given).name
        kind = types.column(name).type
        if breakpoints is None or kind == "text" or (banded and (kind == "date" or types.distinct(name) <= few)):
            exact.add(name)
        else:
            found[name] = found.get(name, Breakpoints()) | breakpoints
    return {name: breakpoints for name, breakpoints in found.items() if name not in exact}


def _uses(study: Study) -> Iterator[tuple[object, Breakpoints | None, bool]]:
    """Each column, with its breakpoints, or None if every value counts; and whether rules pick its rows."""
    existing, money = study.existing, study.money
    assert existing
    for name in (existing.decision, study.outcome and study.outcome.column, study.data.segment, *existing.reasons):
        yield name, None, False
    yield study.outcome and study.outcome.date, None, False
    for name, selector in study.data.keep.items():
        yield name, _breakpoints([selector]), True
    for each in study.attribute:
        by_value = not each.groups or UNKNOWN in map(cell_key, each.groups)
        yield each.column, None if by_value else _breakpoints([*each.groups.values(), each.unknown]), True
    for amount in (study.data.weight, *((money.gain, money.loss, money.amount) if money else ())):
        yield amount, _SUM, False
    yield existing.score, Breakpoints(() if existing.cutoff is None else (existing.cutoff,)), False
    yield existing.price, Breakpoints(price_limits(existing.price_unit)), False
    for test in study.test:
        yield test.column, None if test.values else Breakpoints(), False
    of_tests = (name for test in study.test for name in test.controls or ())
    for name in (*existing.controls, *existing.controls_of_price, *of_tests):
        yield name, Breakpoints(), False


def _breakpoints(selectors: Iterable[Selector]) -> Breakpoints:
    breakpoints = []
    for selector in selectors:
        if not isinstance(selector, str):
            for value in selector:
                with suppress(ValueError):
                    breakpoints.append(float(cell_key(value).replace(",", ".")))
        elif selector.strip() != REST:
            band = parse_band(selector)
            breakpoints += [band.low, band.high]
    return Breakpoints(tuple(breakpoints))
