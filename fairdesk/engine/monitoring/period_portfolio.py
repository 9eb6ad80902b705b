"""A later period's applicants, under the study's definitions.

A study refuses a file that lacks a group or a default. A period may well lack both, so here each is only noted.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import numpy as np

from fairdesk.engine.audit.baselines import blank_shares
from fairdesk.engine.audit.leaks import find_leaks
from fairdesk.engine.audit.results import Groups, Results
from fairdesk.engine.base import FairDeskError, Message, Progress, say
from fairdesk.engine.monitoring.unknown_values import (
    INCOMPLETE_SHARE,
    SHORTFALL,
    lost_segments,
    why_incomplete,
    why_unestimated,
)
from fairdesk.engine.policies.rule import Rule
from fairdesk.engine.portfolio.attributes import estimated_grouping, group_rows
from fairdesk.engine.portfolio.estimated_groups import estimate_rows, without_uneven_sources
from fairdesk.engine.portfolio.grouping import Grouping
from fairdesk.engine.portfolio.groups import GroupRule, commonest, new_unknown_words, rule_for, select
from fairdesk.engine.portfolio.loan_fields import (
    BAD,
    GOOD,
    NO_OUTCOME,
    amounts_of,
    known_chances,
    numbers_of,
    read_profit,
    read_weight,
)
from fairdesk.engine.portfolio.membership import Declared
from fairdesk.engine.portfolio.portfolio import Portfolio, filter_rows, with_withdrawn
from fairdesk.engine.portfolio.price_units import check_prices, without_prices
from fairdesk.engine.portfolio.young_loans import Window, has_dates, latest_date, without_young
from fairdesk.engine.reading.table import Codes, Column, Flags, Floats, Step, Table
from fairdesk.engine.stats.stages import DENIAL, Stages
from fairdesk.engine.study.cells import UNKNOWN, cell_key
from fairdesk.engine.study.columns import declared_columns
from fairdesk.engine.study.reading import ColumnType
from fairdesk.engine.study.schema import Attribute, Money

_SIDES = say("period.of_approved"), say("period.of_denied")
_ONLY_FOR_TRAINING = ("model.", "split.", "repair.", "reasons")


def read_period(results: Results, rule: Rule, path: Path, demographics: Path | None, progress: Progress) -> Table:
    """Only the columns that the policy reads must be there."""
    study = results.study
    named = [name for name, _, setting in declared_columns(study) if not setting.startswith(_ONLY_FOR_TRAINING)]
    named += [window[0]] if (window := _study_window(results)) else []
    scored = rule.score.columns() if rule.score else ()
    schema = results.schema([*rule.columns(), *scored, *named, *results.monitoring.inputs])
    # A place's code is read rightly whatever its type, and the study's type may not fit another export's codes.
    found = (
        x for each in results.monitoring.groups.values() if each.estimation for x in each.estimation.sources.items()
    )
    sources = {cell_key(name) for key, name in found if not key.startswith("probabilities")}
    columns = {name: own for name, own in schema.columns.items() if cell_key(name) not in sources}
    columns |= {name: own for name, own in study.column.items() if cell_key(name) in sources}
    second = None
    if demographics:
        if not study.demographics:
            raise FairDeskError(say("period.no_demographics", file=demographics.name))
        second = study.demographics.model_copy(update={"file": demographics})
    return replace(schema, columns=columns).from_file(path, rule.columns(), progress, second)


def _study_window(results: Results) -> tuple[str, int] | None:
    """The date column and the months of the study's window, found or given, as its note records them."""
    notes = (each.values for each in results.warnings if each.kind == "window")
    return next(((str(each["column"]), int(str(each["months"]))) for each in notes), None)


def _with_blank(table: Table, name: str, kind: ColumnType) -> Table:
    return table.with_column(Column(name, kind, np.full(table.rows, np.nan)))


class PeriodPortfolio:
    """A later period's applicants. `portfolio` is the rows that the study would have used, and `notes` what they lack.

    `incomplete` says why, if too many rows have a value that the study does not know.
    """

    def __init__(self, results: Results, rule: Rule, table: Table) -> None:
        self._results, self._study, self._rule, self._table = results, results.study, rule, table
        self.notes: list[Message] = []
        self._filter_rows()
        self.incomplete = why_incomplete(results, self._table, self._weight())
        kept, kept_weight = self._table, self._weight()
        refused = self._drop_undecided()
        weight = self._weight()
        self._check_prices(weight)
        self._patchy = set(self._more_blank(refused))
        self._leaks = set(self._leaking(refused))
        outcome = self._outcome(table)
        profit = self._profit(outcome)
        priced = ~np.isnan(profit) | (refused & (outcome == NO_OUTCOME) & ~np.isnan(profit).all())
        attributes = {name: self._grouping(name, refused) for name in results.attributes}
        segment = self._segment(weight)
        profit = np.nan_to_num(profit)
        portfolio = Portfolio(self._table, weight, outcome, profit, priced, attributes, segment)
        self.portfolio = replace(portfolio, price_unit=results.price_unit, amount_column=self._amount_column())
        self.incomplete += why_unestimated(results, portfolio)
        self.notes += lost_segments(results, portfolio)
        existing = self._study.existing
        if existing and existing.withdrawn and (column := kept.find(existing.decision or "")) is not None:
            files = map(column.is_among, ((*existing.approved, *results.monitoring.refused), existing.withdrawn))
            for name in self._table.columns.keys() - kept.columns:
                kept = _with_blank(kept, name, "number")
            self.portfolio, notes = with_withdrawn(self.portfolio, kept, kept_weight, *files)
            self.notes += notes

    def price(self) -> Floats | None:
        column = self._study.existing and self._study.existing.price
        return numbers_of(self._table, column, "existing.price") if column and self._need([column], "price") else None

    def has(self, names: Iterable[str]) -> bool:
        return all(map(self._is_given, names))

    def has_units(self) -> bool:
        named = list(self._study.existing.decided_by if self._study.existing else ())
        return bool(named) and self._need(named, "units") and not any(map(self._is_blank, named))

    @cached_property
    def stages(self) -> Stages:
        """The study's. One that lacks any of its controls has none, since its gap would not be comparable."""
        stages = {
            name: x
            for name, x in self._results.stages.items()
            if not x.is_test or self._need([str(x.column), *([x.among.column] if x.among else [])], "test")
        }
        named = dict.fromkeys(name for stage in stages.values() for name in stage.controls)
        lacking = {x for x in named if not self._need([x], "control") or self._is_blank(x) or x in self._patchy}
        spoilt = {name: lacking if x.rows == "approved" else lacking | self._leaks for name, x in stages.items()}
        return {name: replace(x, controls=()) if spoilt[name] & {*x.controls} else x for name, x in stages.items()}

    def _check_prices(self, weight: Floats) -> None:
        """Prices in another unit than the study's cannot be held to its thresholds, so they are left out."""
        existing = self._study.existing
        if not existing or not existing.price or not self._results.price_unit:
            return
        names = existing.price, existing.decision or existing.price
        if all(self._table.find(name) is not None for name in names) and not self._is_blank(existing.price):
            by_decision = existing.model_copy(update={"score": None})
            self._table, unit, notes = check_prices(self._table, by_decision, weight)
            if unit is None:
                self._table = without_prices(self._table, existing.price, np.ones(self._table.rows, bool))
                notes = [say("period.price_unit", column=existing.price)]
            self.notes += notes

    def _amount_column(self) -> str | None:
        if name := self._study.money and self._study.money.amount:
            with suppress(FairDeskError):
                amounts_of(self._table, name, "money.amount")
                return name
        return None

    def _need(self, names: Iterable[str], purpose: str) -> bool:
        absent = [name for name in names if self._table.find(name) is None]
        self.notes += [say(f"period.without_{purpose}", column=name) for name in absent]
        return not absent

    def _is_blank(self, name: str) -> bool:
        blank = bool(self._table.column(name).is_empty().all())
        self.notes += [say("period.blank", column=name)] * blank
        return blank

    def _leaking(self, refused: Flags) -> Iterator[str]:
        """The controls that give away the decision here, as they did not in the study, and would explain any gap."""
        stage, table = self._results.stages.get(DENIAL.name), self._table
        if not stage or not refused.any():
            return
        asked = (name for name in stage.controls if name not in (*self._study.model.allow, *self._patchy))
        names = {column.name: name for name in asked if (column := table.find(name)) is not None}
        for found in find_leaks(self._study, table, np.full(table.rows, NO_OUTCOME), names):
            self.notes.append(say("period.leak", column=names[found]))
            yield names[found]

    def _more_blank(self, refused: Flags) -> Iterator[str]:
        """Blank prices or names hide a gap. Applicants who lack a control show the gap that it would explain."""
        # With no decisions, the denied cannot be told from the approved, and their blank prices are no fault.
        if (existing := self._study.existing) and existing.decision and not self._is_given(existing.decision):
            return
        before, sizes = self._results.monitoring.blank_shares, np.bincount(refused, minlength=2).tolist()
        for name, shares in blank_shares(self._table, before, self._weight(), refused).items():
            # The price has one share, since only the approved have a price.
            for side, share, usual, rows in zip(_SIDES, shares, before[name], sizes, strict=False):
                chance = SHORTFALL * np.sqrt((share + usual) * abs(2 - share - usual) / (4 * max(rows, 1)))
                if share - usual >= max(INCOMPLETE_SHARE, chance) and not self._table.column(name).is_empty().all():
                    self.notes.append(say("period.patchy", column=name, share=share, usual=usual, side=side))
                    yield name
                    break

    def _weight(self) -> Floats:
        name = self._study.data.weight
        return read_weight(self._table, name if name and self._table.find(name) is not None else None)

    def _filter_rows(self) -> None:
        data = self._study.data
        for name, selector in data.keep.items():
            if self._need([name], "filter"):
                column = self._table.column(name)
                self._keep(select(column, selector, None), say("step.filtered", column=column.name))
        if data.weight and self._need([data.weight], "weight"):
            self._keep(read_weight(self._table, data.weight) > 0, say("step.no_weight"))

    def _drop_undecided(self) -> Flags:
        """Gives those of the remaining rows that the lender refused."""
        existing, refused = self._study.existing, np.zeros(self._table.rows, bool)
        if existing and existing.decision and self._is_given(existing.decision):
            column, refusals = self._table.column(existing.decision), self._results.monitoring.refused
            refused = column.is_among(refusals)
            decided = refused | column.is_among(existing.approved)
            pursued = ~column.is_among(existing.withdrawn)
            if (new := pursued & ~decided & ~column.is_empty()).any():
                self.notes.append(say("period.other_decisions", column=column.name, found=commonest(column, new)))
            if not decided.any():
                raise FairDeskError(say("period.no_decisions", column=column.name, found=commonest(column)))
            if empty := int(column.is_empty().sum()):
                self.notes.append(say("period.undecided", column=column.name, rows=empty))
            self._keep(pursued, say("step.withdrawn"))
            self._keep(decided[pursued], say("step.undecided"))
            refused = refused[decided]
        elif existing and not existing.decision and (score := existing.audited_score) and self._is_given(score):
            self._keep(~np.isnan(numbers_of(self._table, score, None)), say("step.no_score"))
            refused = np.zeros(self._table.rows, bool)
            if existing.cutoff is not None:
                refused = (numbers_of(self._table, score, None) < existing.cutoff) == existing.favours_high
        self._table = replace(self._table, steps=(*self._table.steps, Step(say("step.used"), self._table.rows)))
        return refused

    def _is_given(self, name: str) -> bool:
        """A policy that replaced the lender's own leaves its column absent or empty."""
        column = self._table.find(name)
        return column is not None and (column.name in self._rule.columns() or not column.is_empty().all())

    def _keep(self, kept: Flags, step: Message) -> None:
        self._table = filter_rows(self._table, kept, step)

    def _outcome(self, whole: Table) -> Codes:
        codes, outcome = np.full(self._table.rows, NO_OUTCOME, np.int8), self._study.outcome
        if not outcome or not self._need([outcome.column], "outcome"):
            return codes
        column = self._table.column(outcome.column)
        codes[column.is_among(self._results.monitoring.bad)] = BAD
        codes[column.is_among(outcome.good)] = GOOD
        if (other := (codes == NO_OUTCOME) & ~column.is_empty()).any():
            self.notes.append(say("period.other_outcomes", column=column.name, found=commonest(column, other)))
        codes = self._without_young(codes, whole)
        unknown = codes == NO_OUTCOME
        if unknown.all():
            self.notes.append(say("period.no_outcomes"))
        elif unknown.any():
            self.notes.append(say("outcome.unknown", rows=int(unknown.sum())))
        return codes

    def _without_young(self, outcome: Codes, whole: Table) -> Codes:
        """By the study's window, up to the period's own latest date."""
        if not (window := _study_window(self._results)) or (outcome == NO_OUTCOME).all():
            return outcome
        name, months = window
        if (dates := whole.find(name)) is None or not has_dates(dates):
            self.notes.append(say("period.without_dates", column=name, months=months))
            return outcome
        outcome, notes = without_young(self._table, outcome, Window(dates.name, months, latest_date(dates)))
        self.notes += notes
        return outcome

    def _profit(self, outcome: Codes) -> Floats:
        money = self._study.money or Money()
        columns = [each for each in (money.gain, money.loss, money.amount) if isinstance(each, str)]
        if (outcome != NO_OUTCOME).any() and self._need(columns, "money"):
            try:
                profit = read_profit(self._table, money, known_chances(outcome))
            except FairDeskError as error:
                self.notes.append(say("period.no_revenue", problem=error.message))
            else:
                if unpriced := int((np.isnan(profit) & (outcome != NO_OUTCOME)).sum()):
                    self.notes.append(say("money.missing", rows=unpriced))
                return profit
        return np.full(self._table.rows, np.nan)

    def _grouping(self, name: str, refused: Flags) -> Grouping:
        """Every group of the study keeps its place, even with nobody in it."""
        rule, before = self._results.monitoring.groups[name], self._results.attributes[name]
        for column, kind in rule.columns().items():
            if not self._need([column], "demographics" if self._study.demographics else "attribute"):
                self._table = _with_blank(self._table, column, kind)
        if rule.is_estimated:
            return self._estimated(rule, before, refused)
        codes, every_name = rule.assign(self._table), (*rule.names, UNKNOWN)
        codes[(codes < 0) | new_unknown_words(rule, self._table)] = len(rule.names)
        present = np.bincount(codes, minlength=len(every_name)) > 0
        kept = present | np.array([group in before.known for group in every_name])
        if rule.column:
            cells = self._table.column(rule.column)
            if (unmatched := (codes == len(rule.names)) & ~rule.is_unknown(cells)).any():
                found = commonest(cells, unmatched)
                self.notes.append(say("period.new_values", attribute=name, rows=int(unmatched.sum()), found=found))
            absent = tuple(group for group, there in zip(rule.names, present, strict=False) if not there)
            if absent and not cells.is_empty().all():
                self.notes.append(say("period.absent_groups", attribute=name, groups=absent))
        names = tuple(group for group, keep in zip(every_name, kept, strict=True) if keep)
        membership = Declared((np.cumsum(kept) - 1).astype(np.int16)[codes], len(names))
        return Grouping(rule, names, membership, before.reference)

    def _estimated(self, rule: GroupRule, before: Groups, refused: Flags) -> Grouping:
        """The estimator is fitted to the period's own applicants. A column that the file lacks counts as blank."""
        sources = (name for each in (rule, *rule.parts) if each.estimation for name in each.estimation.sources.values())
        for column in sources:
            if not self._need([column], "source"):
                self._table = _with_blank(self._table, column, "number")
        rule, uneven = without_uneven_sources(rule, self._table, refused)
        found = estimate_rows(rule, self._table, self._weight())
        self.notes += [each for each in (*uneven, *found.notes) if each not in self.notes]
        return estimated_grouping(rule, found.probabilities, self._weight(), before.reference, before.known)

    def _segment(self, weight: Floats) -> Grouping | None:
        name = self._study.data.segment
        if name and self._need([name], "segment"):
            with suppress(FairDeskError):
                return group_rows(rule_for(Attribute(column=name), self._table, ""), self._table, weight, None, "")
            self.notes.append(say("segment.too_many", column=name))
        return None
