"""The standard examination of an HMDA file, as a study like any other."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from os.path import abspath
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from fairdesk.engine.audit.leaks import ValueCounts, follows_decision
from fairdesk.engine.base import FairDeskError, Message, Progress, Translator, naming, say
from fairdesk.engine.portfolio.groups import commonest, value_counts
from fairdesk.engine.portfolio.loan_fields import BAD, GOOD
from fairdesk.engine.reading.hmda import groups
from fairdesk.engine.reading.hmda.decoding import YOUNGER
from fairdesk.engine.reading.hmda.fields import FURTHER_CONTROLS, MODIFIED, PRICE_CONTROLS, USUAL_CONTROLS, actions
from fairdesk.engine.reading.hmda.layouts import ALL_LENDERS, NotHmdaError, lenders_named
from fairdesk.engine.reading.loading import load_table
from fairdesk.engine.reading.table import Table
from fairdesk.engine.study import Study, parse_study
from fairdesk.engine.study.estimation import RACES, census_group
from fairdesk.engine.study.parsing import read_toml
from fairdesk.engine.study.reading import Source

APPROVED, DENIED, WITHDRAWN = actions(1, 2), actions(3), actions(4, 5)


class Compared(NamedTuple):
    """A column of groups, its reference, its values for "not known", and the groups that are not judged."""

    column: str
    reference: str
    unknown: tuple[str, ...] = ()
    not_judged: tuple[str, ...] = ()


_NO_RACE, _NO_ETHNICITY = (groups.NO_RACE, groups.FREE_TEXT), (groups.NO_ETHNICITY, groups.FREE_TEXT)
ATTRIBUTES = {
    "race": (
        Compared("race_group", groups.NON_HISPANIC_WHITE, _NO_RACE, (groups.OTHER_WHITE,)),
        Compared("derived_race", groups.WHITE, _NO_RACE),
    ),
    "ethnicity": (
        Compared("ethnicity_group", groups.NON_HISPANIC_WHITE, _NO_ETHNICITY, (groups.OTHER_NON_HISPANIC,)),
        Compared("derived_ethnicity", groups.NOT_HISPANIC, _NO_ETHNICITY),
    ),
    # A couple differs from one applicant by the co-applicant, which is a control.
    "sex": (Compared("derived_sex", groups.MALE, (groups.NO_SEX,), (groups.JOINT,)),),
    "age": (Compared("age", YOUNGER),),
}
"""Each attribute takes the first column that has its reference, or else the last."""
MOST_BLANK_IF_DENIED = 0.1
_AUS_FIELDS = tuple(f"aus_{x}{n}" for x in ("", "result_") for n in range(1, 6))
_SET_BY_PROGRAMME = ("loan_type", "conforming_loan_limit", *_AUS_FIELDS)
"""The controls that follow the choice of an FHA loan, and would explain any steering to one."""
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
        leis = self.table.find("lei")
        return [] if leis is None else sorted(value_counts(leis), key=lambda lender: -lender[1])

    def study(self, lender: str | None = None, language: str = "en") -> Study:
        """Raises FairDeskError, with the reason, if nothing in the file can be examined."""
        with naming(self.path.name):
            table = self._rows_of(lender)
            return parse_study({"language": language, **_settings(self.path, table, lender, language)})

    def _rows_of(self, lender: str | None) -> Table:
        lenders = self.lenders
        if lender is None and len(lenders) > 1:
            raise FairDeskError(say("hmda.choose_lender", count=len(lenders), found=lenders_named(lenders)))
        if lender is None or lender.casefold() == ALL_LENDERS:
            return self.table
        if not lenders or not (own := self.table.column("lei").is_among([lender])).any():
            raise FairDeskError(say("hmda.no_such_lender", lender=lender, found=lenders_named(lenders)))
        return self.table.take(np.flatnonzero(own))


def shares_in_register(path: Path, progress: Progress | None = None) -> dict[str, float]:
    """Each race's share of one lender's HMDA applicants who gave theirs, in the groups of the Census tables."""
    with naming(path.name):
        if (hmda := HmdaFile.read(path, progress, isolated=True)) is None:
            raise FairDeskError(say("hmda.not_hmda"))
        if len(hmda.lenders) > 1 or (table := hmda.table).find("race_group") is None:
            raise FairDeskError(say("hmda.no_shares"))
        applied, ethnicity = table.column("purchased_loan").is_among(["No"]), table.column("derived_ethnicity")
        hispanic = ethnicity.is_among([groups.HISPANIC])
        sizes = Counter({"Hispanic": table.count(applied & hispanic), "Black": 0})
        for value, rows in value_counts(table.column("derived_race"), applied & ~hispanic):
            sizes[census_group(value) or ""] += rows
        if not (known := sizes.total() - sizes[""]):
            raise FairDeskError(say("hmda.no_shares"))
    return {race: round(sizes[race] / known, 4) for race in RACES if race in sizes}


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
    """What the standard study could not do on this file."""
    if not study.data.hmda:
        return
    examined = {attribute.column: attribute for attribute in study.attribute}
    for name, columns in ATTRIBUTES.items():
        chosen, known = _chosen(decided, name)
        attribute = next((examined[each.column] for each in columns if each.column in examined), None)
        if not chosen:
            yield say("hmda.no_attribute", attribute=name)
        elif not attribute and len({*known} - {*chosen.not_judged}) < 2:
            yield say("hmda.one_group", attribute=name, found=commonest(decided.column(chosen.column)))
        elif attribute and attribute.reference is None and not attribute.groups and chosen.reference not in known:
            yield say("hmda.no_reference", attribute=name, reference=chosen.reference)
    if lacking := tuple(name for name in USUAL_CONTROLS if name in MODIFIED and decided.find(name) is None):
        yield say("hmda.lacks_controls", columns=lacking)
    if study.existing and not study.existing.price and not _filled(decided, ["rate_spread"]):
        yield say("hmda.no_price")


def _settings(path: Path, table: Table, lender: str | None, language: str) -> dict[str, Any]:
    action = table.column("action_taken")
    if not (is_decided := action.is_among((*APPROVED, *DENIED))).any():
        raise FairDeskError(say("hmda.none_decided", found=commonest(action)))
    decided = table.take(np.flatnonzero(is_decided))
    if not (attributes := list(_attributes(decided))):
        raise FairDeskError(say("hmda.no_groups", rows=decided.rows))
    data = {"file": str(path), "hmda": True, "lender": lender, "id": next(iter(_filled(table, ["uli"])), None)}
    data["segment"] = next(iter(_filled(table, ["product"])), None)
    return {
        "title": _title(table),
        "data": data | {"keep": {"purchased_loan": ["No"], "preapproval_only": ["No"]}},
        "attribute": attributes,
        "existing": (existing := _existing(decided)),
        "money": {"amount": next(iter(_numbers(decided, ["loan_amount"])), None), "currency": "USD"},
    } | _other_outcomes(decided, existing, Translator(language))


def _other_outcomes(decided: Table, existing: dict[str, Any], translator: Translator) -> dict[str, Any]:
    """The tests and the restitution that the file's fields support."""
    loans = decided.take(np.flatnonzero(decided.column("action_taken").is_among(actions(1))))
    settings, tests, tr = dict[str, Any](), list[dict[str, Any]](), translator.tr
    if not loans.rows:
        return settings
    usual = tuple(name for name in existing["controls"] if name not in _SET_BY_PROGRAMME)
    programmes = (loans.column("loan_type").is_among([x]).any() for x in ("FHA", "Conventional"))
    if _varying(loans, ["loan_type"]) and all(programmes):
        steered = {"column": "loan_type", "values": ["FHA"], "better": "lower", "among": "approved", "controls": usual}
        tests.append({"name": tr("FHA loan"), **steered})
    # Points and credits buy a rate, and the origination charges include the points.
    for name, column, better, traded in (
        (tr("Origination charges"), "origination_charges_percent", "lower", ("discount_points_percent",)),
        (tr("Lender credits"), "lender_credits_percent", "higher", ("discount_points_percent", "rate_spread")),
    ):
        if _varying(loans, [column]) and len(value_counts(loans.column(column))) > 1:
            controls = (*existing["controls"], *_varying(loans, traded))
            test = {"name": name, "column": column, "better": better}
            tests.append(test | {"among": "approved", "unit": "percent", "controls": controls})
    filled = _filled(decided, ["action_taken_date", "application_date"])
    dates = [name for name in filled if decided.column(name).type == "date"]
    if len(dates) == 2 and np.nanstd(np.subtract(*(np.asarray(decided.column(x).numbers, float) for x in dates))) > 0:
        settings["column"] = {"days_to_decision": {"difference": dates}}
        days = {"name": tr("Days to a decision"), "column": "days_to_decision", "better": "lower", "unit": tr("days")}
        tests.append(days)
    if "price" in existing and len(_numbers(loans, ["loan_term", "interest_rate", "loan_amount"])) == 3:
        settings["restitution"] = {"term": "loan_term", "term_unit": "months", "rate": "interest_rate"}
    return settings | {"test": tests}


def _title(table: Table) -> str:
    facts = [value_counts(column) for column in map(table.find, ("activity_year", "lei")) if column is not None]
    year_and_lei, names = [values[0][0] for values in facts if len(values) == 1], dict(table.layout.lenders)
    return " ".join(["HMDA", *(names.get(each) or each for each in year_and_lei)])


def _attributes(decided: Table) -> Iterator[dict[str, Any]]:
    for name in ATTRIBUTES:
        chosen, known = _chosen(decided, name)
        if chosen and len({*known} - {*chosen.not_judged}) > 1:
            usual = chosen.reference if chosen.reference in known else None
            apart = [each for each in chosen.not_judged if each in known]
            yield {"name": name, **chosen._asdict(), "reference": usual, "not_judged": apart}


def _chosen(decided: Table, attribute: str) -> tuple[Compared | None, list[str]]:
    """The column that the attribute takes, if the file has any, and its known groups."""
    chosen, known = None, []
    for each in ATTRIBUTES[attribute]:
        if (column := decided.find(each.column)) is not None:
            chosen, known = each, [value for value, _ in value_counts(column, ~column.is_among(each.unknown))]
            if each.reference in known:
                break
    return chosen, known


def _existing(decided: Table) -> dict[str, Any]:
    usual, further, of_price = (_varying(decided, x) for x in (USUAL_CONTROLS, FURTHER_CONTROLS, PRICE_CONTROLS))
    existing = {"decision": "action_taken", "approved": APPROVED, "refused": DENIED, "withdrawn": WITHDRAWN}
    existing["controls"] = (*usual, *(name for name in further if _precedes_decision(decided, name)))
    existing["decided_by"] = _filled(decided, ["nmlsr_id"])
    existing["reasons"] = tuple(name for name in REASONS if decided.find(name) is not None)
    if _numbers(decided, ["rate_spread"]):
        priced = decided.take(np.flatnonzero(~decided.column("rate_spread").is_empty()))
        existing |= {"price": "rate_spread", "price_controls": _varying(priced, (*usual, *of_price, *further))}
    return existing


def _precedes_decision(decided: Table, name: str) -> bool:
    """A field that the lender leaves blank when it denies would explain those denials, and hide a gap."""
    column, denied = decided.column(name), decided.column("action_taken").is_among(DENIED)
    if denied.all() or not denied.any():
        return True
    sides = ValueCounts.of(column, np.where(denied, BAD, GOOD))
    return not follows_decision(sides, column) and not sides.belong_to(BAD, sides.only(0), MOST_BLANK_IF_DENIED)


def _varying(table: Table, names: Iterable[str]) -> tuple[str, ...]:
    return tuple(name for name in _filled(table, names) if np.ptp(table.column(name).cells.codes))


def _filled(table: Table, names: Iterable[str]) -> tuple[str, ...]:
    """An exempt lender leaves whole fields empty."""
    return tuple(name for name in names if (column := table.find(name)) is not None and not column.is_empty().all())


def _numbers(table: Table, names: Iterable[str]) -> tuple[str, ...]:
    return tuple(name for name in _filled(table, names) if table.column(name).type == "number")
