"""The columns that hold names, addresses or probabilities, by their headings or by what is in them."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from fairdesk.engine.portfolio.census import place_table
from fairdesk.engine.portfolio.estimation.names import ROWS_JUDGED, find_names
from fairdesk.engine.portfolio.estimation.places import distinct_cells, read_codes
from fairdesk.engine.reading.distinct_values import DistinctValues
from fairdesk.engine.reading.table import Column, Table
from fairdesk.engine.study import Study
from fairdesk.engine.study.columns import declared_columns
from fairdesk.engine.study.estimation import LEVELS
from fairdesk.engine.study.name_columns import heading_kind, names_applicant, offered_estimate
from fairdesk.engine.study.profile import Profile

FEWEST_VALUES = 50
LEAST_NAMES, LEAST_PLACES = 0.6, 0.9
"""The share of a column's different values that must be listed. A third of all five-digit numbers are ZIP codes."""


def personal_columns(study: Study, table: Table) -> Iterator[str]:
    """None in a study with no estimate. A column that the study names or allows is judged by its heading alone."""
    if study.estimates:
        named = [table.find(name) for name, _, _ in declared_columns(study)]
        for name, column in table.columns.items():
            if heading_kind(name) or (column not in named and (holds_names(column) or _holds_places(column))):
                yield name


def estimate_on_offer(table: Table, profile: Profile, without: str | None = None) -> dict[str, Any] | None:
    """As `offered_estimate`, where a column such as "Borrower" serves if it holds names."""
    headings = [name for name in table.columns if name != without]
    return offered_estimate(headings, profile, columns_of_names(table))


def columns_of_names(table: Table) -> Iterator[str]:
    return (name for name, column in table.columns.items() if names_applicant(name) and holds_names(column))


def holds_names(column: Column) -> bool:
    if column.type != "text" or not (values := _values(column)):
        return False
    found = find_names(values, values, len(values.codes)), find_names(None, values, len(values.codes))
    return any(np.mean(lines >= 0) >= LEAST_NAMES for lines in (found[0].surname, found[1].first_name))


def _holds_places(column: Column) -> bool:
    if column.type == "date" or not (values := _values(column)):
        return False
    codes = ((level, read_codes(values, level)[0][values.codes]) for level in LEVELS)
    return any(own.max() > 0 and np.mean(place_table(x).find(own) >= 0) >= LEAST_PLACES for x, own in codes)


def _values(column: Column) -> DistinctValues | None:
    """The different values in a sample of the filled rows, once each. None if they are few."""
    filled = np.flatnonzero(~column.is_empty())
    cells = distinct_cells(column.take(filled[:: len(filled) // ROWS_JUDGED + 1]))
    return DistinctValues(cells.texts, np.unique(cells.codes)) if len(cells.texts) > FEWEST_VALUES else None
