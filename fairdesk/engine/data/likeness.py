"""Which rows an audit of existing decisions cannot tell apart."""

from collections.abc import Iterable, Iterator
from contextlib import suppress

from fairdesk.engine.data.pooling import Marks
from fairdesk.engine.data.reading.lexicon import Lexicon
from fairdesk.engine.data.roles import declared_columns
from fairdesk.engine.data.table import Table
from fairdesk.engine.study import Study
from fairdesk.engine.study.cells import REST, UNKNOWN, Selector, cell_key, parse_band

FILTERS = ("data.keep", "data.weight", "existing.decision", "existing.score")
_UNREAD = ("data.id", "model.", "split.")
# A negative sum is an error, whose message quotes it.
_SUM = Marks((0.0,), floor=0.0)


def columns_read(study: Study, header: Table, settings: tuple[str, ...] = ("",)) -> list[str]:
    """The columns that the audit needs, or only those that it needs for some `settings`, in the file's order."""
    named = {
        header.column(name, setting).name
        for name, _, setting in declared_columns(study)
        if setting.startswith(settings) and not setting.startswith(_UNREAD)
    }
    return [name for name in header.columns if name in named]


def averaged_columns(study: Study, header: Table, lexicon: Lexicon, few: int) -> dict[str, Marks]:
    """The columns of which a mean will do, between some marks. One that is cut into bands keeps up to `few` values."""
    found: dict[str, Marks] = {}
    exact = set()
    for given, marks, banded in _uses(study):
        if not isinstance(given, str):
            continue
        name = header.column(given).name
        kind = lexicon.column(name).type
        if marks is None or kind == "text" or (banded and (kind == "date" or lexicon.distinct(name) <= few)):
            exact.add(name)
        else:
            found[name] = found.get(name, Marks()) | marks
    return {name: marks for name, marks in found.items() if name not in exact}


def _uses(study: Study) -> Iterator[tuple[object, Marks | None, bool]]:
    """Each column, with its marks, or None if every value counts; and whether rules pick its rows."""
    existing, money = study.existing, study.money
    assert existing
    for name in (existing.decision, study.outcome and study.outcome.column, study.data.segment):
        yield name, None, False
    for name, selector in study.data.keep.items():
        yield name, _marks([selector]), True
    for each in study.attribute:
        by_value = not each.groups or UNKNOWN in map(cell_key, each.groups)
        yield each.column, None if by_value else _marks([*each.groups.values(), each.unknown]), True
    for amount in (study.data.weight, *((money.gain, money.loss, money.amount) if money else ())):
        yield amount, _SUM, False
    yield existing.score, Marks(() if existing.cutoff is None else (existing.cutoff,)), False
    for name in (existing.price, *existing.controls):
        yield name, Marks(), False


def _marks(selectors: Iterable[Selector]) -> Marks:
    marks = []
    for selector in selectors:
        if not isinstance(selector, str):
            for value in selector:
                with suppress(ValueError):
                    marks.append(float(cell_key(value).replace(",", ".")))
        elif selector.strip() != REST:
            band = parse_band(selector)
            marks += [band.low, band.high]
    return Marks(tuple(marks))
