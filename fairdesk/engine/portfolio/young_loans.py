"""Loans that are too young to have an outcome, and the window that says which those are."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np
from scipy.special import bdtr

from fairdesk.engine.base import FairDeskError, Message, say
from fairdesk.engine.portfolio.groups import commonest
from fairdesk.engine.portfolio.loan_fields import BAD, GOOD, NO_OUTCOME, read_outcome
from fairdesk.engine.portfolio.split import SplitRows
from fairdesk.engine.reading.table import Codes, Column, Floats, Table
from fairdesk.engine.study import Study
from fairdesk.engine.study.cells import cell_key, heading_words
from fairdesk.engine.study.schema import Split

LONGEST_FOUND, MONTHS_COMPARED, FEWEST_DEFAULTS = 36, 60, 10
FALL, CHANCE = 0.5, 0.03
"""The latest months' default rate must be under this share of the older loans', with at most this p-value."""
_OPENED = "open opened opening orig originated origination issue issued booked booking funded funding disbursed"
_OPENED += " disbursal disbursement granted contract vintage ouverture octroi deblocage souscription contrat"
_APPLIED = "app application applied apply request submitted decision approval approved demande depot"
_FILLERS = "date dt d day month of at on loan credit account start de du la jour mois pret dossier debut"


class NoDefaultsError(FairDeskError):
    """The window leaves no default to learn from."""


@dataclass(frozen=True)
class Window:
    """The months that a loan needs to have an outcome, from its date in `column` to `as_of`."""

    column: str
    months: int
    as_of: np.datetime64
    found: bool = False


def opening_headings(study: Study, names: Iterable[str]) -> list[str]:
    """The headings that say a date of opening or of application, and nothing else. Those of opening come first."""
    births = {cell_key(each.birth_date) for each in study.column.values() if each.birth_date}
    words = {name: set(heading_words(name)) for name in names if cell_key(name) not in births}
    plain = [name for name, own in words.items() if own and own <= set(f"{_OPENED} {_APPLIED} {_FILLERS}".split())]
    return sorted(plain, key=lambda x: (*(words[x].isdisjoint(y.split()) for y in (_OPENED, _APPLIED)), cell_key(x)))


def study_window(study: Study, whole: Table, table: Table, outcome: Codes) -> Window | None:
    """The window that the study gives, or else that `outcome` shows.

    `whole` is the file before any row was left out.
    """
    if not (given := study.outcome) or given.window_months == 0:
        return None
    plausible = (x for x in opening_headings(study, table.columns) if _dates_the_loans(table.columns[x], outcome))
    if (name := given.date or next(plausible, None)) is None:
        if given.window_months or given.as_of:
            raise FairDeskError(say("young.no_date"), "outcome.date")
        return None
    if not has_dates(column := table.column(name, "outcome.date")):
        problem = say("young.not_dates", column=column.name, found=commonest(column, most=3))
        raise FairDeskError(say("young.no_dates", column=name) if column.is_empty().all() else problem, "outcome.date")
    as_of = np.datetime64(given.as_of, "D") if given.as_of else latest_date(whole.column(name))
    if given.window_months:
        return Window(column.name, given.window_months, as_of)
    ages = np.nan_to_num(ages_in_months(column, as_of), nan=MONTHS_COMPARED).astype(np.intp)
    by_age = (np.where(rows & (ages < MONTHS_COMPARED), ages, -1) for rows in (outcome != NO_OUTCOME, outcome == BAD))
    months = find_window(*(column.count_by(each, MONTHS_COMPARED) for each in by_age))
    return Window(column.name, months, as_of, found=True) if months else None


def has_dates(column: Column) -> bool:
    return column.type == "date" and not np.isnan(column.floats).all()


def _dates_the_loans(column: Column, outcome: Codes) -> bool:
    """A date of the outcome is blank for one kind of loan, or is the day of the export for most that are repaid."""
    if not has_dates(column):
        return False
    undated, latest, count = np.isnan(column.floats), column.floats == np.nanmax(column.floats), column.count
    filled = all(count(undated & (outcome == kind)) <= count(outcome == kind) / 2 for kind in (GOOD, BAD))
    return filled and count(latest & (outcome == GOOD)) <= count(outcome == GOOD) / 2


def latest_date(column: Column) -> np.datetime64:
    """The last date, but for a few strays, such as 9999-12-31, that come over a year after all the others."""
    days = np.unique(column.floats[dated := ~np.isnan(column.floats)])
    before_gaps = days[:-1][np.diff(days) > 366]
    before_strays = (day for day in before_gaps if column.count(column.floats > day) < column.count(dated) / 100)
    return np.datetime64(int(next(before_strays, days[-1])), "D")


def ages_in_months(column: Column, as_of: np.datetime64) -> Floats:
    """Each loan's completed months: 0 for a later date, and NaN for none. A month's last day completes any month."""
    days = np.nan_to_num(column.floats).astype(np.int64).astype("datetime64[D]")
    months, month = days.astype("datetime64[M]"), as_of.astype("datetime64[M]")
    unfinished = (days - months > as_of - month) & ((as_of + 1).astype("datetime64[M]") == month)
    return np.where(np.isnan(column.floats), np.nan, np.maximum((month - months).astype(np.int64) - unfinished, 0))


def find_window(loans: Codes, defaults: Codes) -> int:
    """The months over which the default rate falls away, or 0 if it does not. The counts are by month of age."""

    def falls_within(months: int) -> bool:
        recent, bad, year_before = loans[:months].sum(), defaults[:months].sum(), slice(months, months + 12)
        # Without the year before, a crisis long ago would make all the later loans look young.
        steep = bad * loans[year_before].sum() <= FALL * recent * defaults[year_before].sum()
        share = FALL * recent / (FALL * recent + loans[months:].sum())
        return bool(steep and bdtr(bad, defaults.sum(), share) < CHANCE)

    def likelihood(months: int) -> float:
        """Poisson, of the best curve that is low until some age, rises in a line until `months`, and is then level."""
        ages, starts = np.arange(len(loans)) + 0.5, np.arange(months + 1)[:, None]
        risen = np.clip((ages - starts) / np.maximum(months - starts, 1e-9), 0, 1)
        curves = np.concatenate([low + (1 - low) * risen for low in (0.001, 0.1, 0.25)])
        return float((np.log(curves) @ defaults - defaults.sum() * np.log(curves @ loans)).max())

    windows = [months for months in range(1, LONGEST_FOUND + 1) if defaults[months:].sum() >= FEWEST_DEFAULTS]
    return max(windows, key=likelihood) if any(map(falls_within, windows[:12])) else 0


def without_young(table: Table, outcome: Codes, window: Window | None) -> tuple[Codes, list[Message]]:
    """The outcomes without those of the young loans, and the notes that say so. A loan with no date keeps its own."""
    if window is None:
        return outcome, []
    ages, known = ages_in_months(table.column(window.column), window.as_of), outcome != NO_OUTCOME
    young = known & (ages < window.months)
    key = "young.found" if window.found else "young.given" if young.any() else "young.none"
    notes = [say(key, rows=table.count(young), months=window.months, column=window.column, date=str(window.as_of))]
    if undated := table.count(known & np.isnan(ages)):
        notes.append(say("young.undated", rows=undated, column=window.column))
    return np.where(young, NO_OUTCOME, outcome).astype(np.int8), notes


def months_in(notes: Iterable[Message]) -> int | None:
    """The window that a study used, given or found, from its notes."""
    return next((int(str(each.values["months"])) for each in notes if each.kind == "window"), None)


def study_outcomes(study: Study, table: Table, window: Window | None) -> tuple[Codes, list[Message]]:
    """`without_young`, with the reason if no default is left. A study that would learn from them is then refused."""
    outcome, notes = without_young(table, read_outcome(table, study.outcome), window)
    if window and not (outcome == BAD).any():
        key = "young.no_default" if (outcome == GOOD).any() else "young.all"
        notes.append(say(key, months=window.months, column=window.column, date=str(window.as_of)))
        if study.trains or study.repair:
            raise NoDefaultsError(notes[-1], "outcome.window_months")
    return outcome, notes


def audit_alone(study: Study) -> Study:
    """The study as it is run where the window leaves no default: with no model and no remedy."""
    return study.model_copy(update={"repair": None, "model": study.model.model_copy(update={"train": False})})


def split_and_window(
    study: Study, whole: Table, table: Table, outcome: Codes, draw: Callable[[Split], SplitRows]
) -> tuple[SplitRows, Window | None]:
    """The split, drawn on the outcomes as they are written; and the window, found without the test rows' outcomes.

    Where the test rows are the latest, only they can show the window. A split by date then shares out the old loans.
    """
    split, parts, seen = study.split, draw(study.split), outcome.copy()
    if (study.trains or study.repair) and not (split.in_sample or _tests_the_latest(study, table, parts)):
        seen[parts.test] = NO_OUTCOME
    window = study_window(study, whole, table, seen)
    if window and split.date:
        ages = ages_in_months(table.column(window.column), window.as_of)
        old = (ages >= window.months).sum() / (ages >= 0).sum()
        fit, tune = (old * share for share in split.shares[:2])
        parts = draw(split.model_copy(update={"shares": (fit, tune, 1 - fit - tune)})) if old else parts
    return parts, window


def _tests_the_latest(study: Study, table: Table, parts: SplitRows) -> bool:
    """Whether the split is by date, or by a column whose test rows hold all of the last month."""
    if study.split.column and study.outcome:
        names = [study.outcome.date] if study.outcome.date else opening_headings(study, table.columns)
        for column in filter(has_dates, map(table.column, names)):
            return not (ages_in_months(column, latest_date(column))[np.r_[parts.fit, parts.tune]] == 0).any()
    return bool(study.split.date)
