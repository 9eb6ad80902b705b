"""The standard examination of an HMDA file, as a study like any other."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from os.path import abspath
from pathlib import Path
from typing import Any

import numpy as np

from fairdesk.engine.base import FairDeskError, Message, Progress, naming, say
from fairdesk.engine.portfolio.groups import commonest, value_counts
from fairdesk.engine.reading.hmda import groups
from fairdesk.engine.reading.hmda.decoding import YOUNGER
from fairdesk.engine.reading.hmda.fields import actions
from fairdesk.engine.reading.hmda.layouts import ALL_LENDERS, NotHmdaError, lenders_named
from fairdesk.engine.reading.loading import load_table
from fairdesk.engine.reading.table import Table
from fairdesk.engine.study import Study, parse_study
from fairdesk.engine.study.parsing import read_toml
from fairdesk.engine.study.reading import Source

APPROVED, DENIED, WITHDRAWN = actions(1, 2), actions(3), actions(4, 5)
# Each attribute's column, reference and values for "not known".
ATTRIBUTES = {
    "race": ("derived_race", groups.WHITE, (groups.NO_RACE, groups.FREE_TEXT)),
    "ethnicity": ("derived_ethnicity", groups.NOT_HISPANIC, (groups.NO_ETHNICITY, groups.FREE_TEXT)),
    "sex": ("derived_sex", groups.MALE, (groups.NO_SEX,)),
    "age": ("age", YOUNGER, ()),
}
CONTROLS = (
    *("credit_score", "debt_to_income_ratio", "loan_to_value_ratio", "income", "loan_amount"),
    *("loan_type", "lien_status", "occupancy_type", "aus_result_1", "product"),
)
FURTHER_PRICE_CONTROLS = ("loan_term", "discount_points_percent")
LARGEST_STUDY = 2**20
REASONS = tuple(f"denial_reason_{number}" for number in range(1, 5))


@dataclass(frozen=True, eq=False)
class HmdaFile:
    """A file that was recognised as HMDA. `table` has the rows of every lender."""

    path: Path
    table: Table

    @classmethod
    def read(cls, path: Path, progress: Progress | None = None, isolated: bool = False) -> "HmdaFile | None":
        """None if it is a table of another kind."""
        source = Source(file=Path(abspath(path)), hmda=True, lender=ALL_LENDERS)  # noqa: PTH100
        with suppress(NotHmdaError):
            return cls(source.file, load_table(source, progress=progress, isolated=isolated))
        return None

    @property
    def lenders(self) -> list[tuple[str, int]]:
        """Each LEI with its rows, the largest first."""
        return sorted(value_counts(self.table.column("lei")), key=lambda lender: -lender[1])

    def study(self, lender: str | None = None, language: str = "en") -> Study:
        """Raises FairDeskError, with the reason, if nothing in the file can be examined."""
        with naming(self.path.name):
            table = self._rows_of(lender)
            return parse_study({"language": language, **_settings(self.path, table, lender)})

    def _rows_of(self, lender: str | None) -> Table:
        lenders = self.lenders
        if lender is None and len(lenders) > 1:
            raise FairDeskError(say("hmda.choose_lender", count=len(lenders), found=lenders_named(lenders)))
        if lender is None or lender.casefold() == ALL_LENDERS:
            return self.table
        if not (own := self.table.column("lei").is_among([lender])).any():
            raise FairDeskError(say("hmda.no_such_lender", lender=lender, found=lenders_named(lenders)))
        return self.table.take(np.flatnonzero(own))


def standard_study(path: Path, lender: str | None = None) -> Study | None:
    """The standard examination of an HMDA file, or None for a study file, whatever its name."""
    if path.suffix.casefold() == ".toml" or not path.exists() or _is_toml(path):
        if lender is not None:
            raise FairDeskError(say("hmda.lender_of_study"))
        return None
    if (hmda := HmdaFile.read(path)) is None:
        raise FairDeskError(say("hmda.needs_study", file=path.name))
    return hmda.study(lender)


def _is_toml(path: Path) -> bool:
    with suppress(FairDeskError):
        return path.stat().st_size < LARGEST_STUDY and bool(read_toml(path))
    return False


def hmda_limitations(study: Study, decided: Table) -> Iterator[Message]:
    """What the standard study could not do on this file, and the lack of a credit score."""
    if not study.data.hmda:
        return
    if study.lacks_credit_score:
        yield say("hmda.no_score")
    examined = {attribute.column: attribute for attribute in study.attribute}
    for name, (column, reference, _) in ATTRIBUTES.items():
        known, attribute = _known_groups(decided, name), examined.get(column)
        if not attribute and len(known) < 2:
            yield say("hmda.one_group", attribute=name, found=commonest(decided.column(column)))
        elif attribute and attribute.reference is None and not attribute.groups and reference not in known:
            yield say("hmda.no_reference", attribute=name, reference=reference)
    if study.existing and not study.existing.price and not _filled(decided, ["rate_spread"]):
        yield say("hmda.no_price")


def _settings(path: Path, table: Table, lender: str | None) -> dict[str, Any]:
    action = table.column("action_taken")
    if not (is_decided := action.is_among((*APPROVED, *DENIED))).any():
        raise FairDeskError(say("hmda.none_decided", found=commonest(action)))
    decided = table.take(np.flatnonzero(is_decided))
    if not (attributes := list(_attributes(decided))):
        raise FairDeskError(say("hmda.no_groups", rows=decided.rows))
    data = {"file": str(path), "hmda": True, "lender": lender, "id": next(iter(_filled(table, ["uli"])), None)}
    return {
        "title": _title(table),
        "data": data | {"segment": "product", "keep": {"purchased_loan": ["No"], "preapproval_only": ["No"]}},
        "attribute": attributes,
        "existing": _existing(decided),
        "money": {"amount": next(iter(_numbers(decided, ["loan_amount"])), None), "currency": "USD"},
    }


def _title(table: Table) -> str:
    years = table.find("activity_year")
    facts = [value_counts(column) for column in (years, table.column("lei")) if column is not None]
    return " ".join(["HMDA", *(values[0][0] for values in facts if len(values) == 1)])


def _attributes(decided: Table) -> Iterator[dict[str, Any]]:
    for name, (column, reference, unknown) in ATTRIBUTES.items():
        if len(known := _known_groups(decided, name)) > 1:
            usual = reference if reference in known else None
            yield {"name": name, "column": column, "reference": usual, "unknown": unknown}


def _known_groups(table: Table, attribute: str) -> list[str]:
    name, _, unknown = ATTRIBUTES[attribute]
    column = table.column(name)
    return [value for value, _ in value_counts(column, ~column.is_among(unknown))]


def _existing(decided: Table) -> dict[str, Any]:
    controls = _filled(decided, CONTROLS)
    existing = {"decision": "action_taken", "approved": APPROVED, "refused": DENIED, "withdrawn": WITHDRAWN}
    existing |= {"controls": controls, "decided_by": _filled(decided, ["nmlsr_id"])}
    existing["reasons"] = tuple(name for name in REASONS if decided.find(name) is not None)
    if _numbers(decided, ["rate_spread"]):
        existing |= {"price": "rate_spread", "price_controls": (*controls, *_filled(decided, FURTHER_PRICE_CONTROLS))}
    return existing


def _filled(table: Table, names: Iterable[str]) -> tuple[str, ...]:
    """An exempt lender leaves whole fields empty."""
    return tuple(name for name in names if (column := table.find(name)) is not None and not column.is_empty().all())


def _numbers(table: Table, names: Iterable[str]) -> tuple[str, ...]:
    return tuple(name for name in _filled(table, names) if table.column(name).type == "number")
