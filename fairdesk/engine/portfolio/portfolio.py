"""The study's applicants: their inputs, weights, outcomes, profits and groups."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from fairdesk.engine.base import Check, FairDeskError, Message, say
from fairdesk.engine.portfolio.attributes import estimated_grouping, group_attributes, group_segments
from fairdesk.engine.portfolio.estimated_groups import estimate_rows, without_uneven_sources
from fairdesk.engine.portfolio.grouping import Grouping
from fairdesk.engine.portfolio.groups import commonest, new_unknown_words, select, stray_notes
from fairdesk.engine.portfolio.loan_fields import (
    NO_OUTCOME,
    known_chances,
    numbers_of,
    read_decision,
    read_outcome,
    read_profit,
    read_refusals,
    read_weight,
)
from fairdesk.engine.portfolio.membership import Declared, Membership
from fairdesk.engine.portfolio.personal import personal_columns
from fairdesk.engine.portfolio.price_units import check_prices
from fairdesk.engine.portfolio.privacy import storable_notes, with_private_words
from fairdesk.engine.portfolio.repeats import find_repeats
from fairdesk.engine.portfolio.roles import Roles, assign_roles, looks_like_id
from fairdesk.engine.portfolio.split import SplitRows, split_rows
from fairdesk.engine.portfolio.unknown_outcomes import CENTRAL, UnknownOutcomes
from fairdesk.engine.portfolio.young_loans import Window, split_and_window, study_outcomes
from fairdesk.engine.reading.table import Codes, Flags, Floats, Step, Table
from fairdesk.engine.study import Study
from fairdesk.engine.study.cells import UNKNOWN, cell_key
from fairdesk.engine.study.profile import Profile, check_lawful
from fairdesk.engine.study.schema import Money, PriceUnit

MOST_ROWS_COPIED = 100_000


@dataclass(frozen=True, eq=False)
class Portfolio:
    """A study's applicants. `profit` is what approving each applicant earned.

    Where that is not known, it is the central estimate of `unknown`, or else 0.

    `priced` marks the applicants that revenue is averaged over: those with a known profit, and those that the lender
    refused and so never saw repay, who earned nothing.

    Where rows are pooled, `spreads` has the variance of the lender's "score" and "price" within each pool. `price_unit`
    is None where there is no price, or where the prices belie the study's unit. Where the study names withdrawals,
    `applications` has those too. A part of a portfolio has none.
    """

    table: Table
    weight: Floats
    outcome: Codes
    profit: Floats
    priced: Flags
    attributes: dict[str, Grouping]
    segment: Grouping | None = None
    spreads: dict[str, Floats] = field(default_factory=dict)
    price_unit: PriceUnit | None = None
    amount_column: str | None = None
    applications: "Applications | None" = None
    unknown: UnknownOutcomes | None = None

    def __len__(self) -> int:
        return self.table.rows

    def take(self, rows: Codes) -> "Portfolio":
        """Rows that a decision or an outcome picked. See `Grouping.take`."""
        return self._with(rows, {name: grouping.take(rows) for name, grouping in self.attributes.items()})

    def part(self, rows: Codes, is_segment: bool = False) -> "Portfolio":
        """A segment, or a part of the split. See `Grouping.part`."""
        weight = self.weight[rows]
        return self._with(rows, {name: each.part(rows, weight, is_segment) for name, each in self.attributes.items()})

    def at_odds(self, end: int, beyond: Flags | None = None) -> "Portfolio":
        """With the loans that have no outcome at one end of their range. See `UnknownOutcomes.at`."""
        if not (unknown := self.unknown):
            return self
        chance = unknown.at(end, beyond)
        profit = self.profit - (chance - unknown.defaults[CENTRAL]) * unknown.stake
        return replace(self, profit=profit, unknown=replace(unknown, defaults=np.broadcast_to(chance, (3, len(self)))))

    @property
    def defaults(self) -> Floats:
        """Each loan's chance of default: 0 or 1 where it is known, and NaN where it is neither known nor estimated."""
        known = 1 - known_chances(self.outcome)
        return np.where(self.unknown.costed, self.unknown.defaults[CENTRAL], known) if self.unknown else known

    def breakdowns(self, attribute: str) -> Iterator[tuple[tuple[str | None, ...], Membership]]:
        """The attribute's groups on all the rows, whose segment is None, and then in each segment in turn."""
        grouping = self.attributes[attribute]
        yield (None,), grouping.membership
        if segment := self.segment:
            yield segment.names, grouping.in_parts(Declared(segment.labels, len(segment.names)), self.weight)

    def _with(self, rows: Codes, attributes: dict[str, Grouping]) -> "Portfolio":
        by_row = {name: getattr(self, name)[rows] for name in ("weight", "outcome", "profit", "priced")}
        part = replace(self, table=_part(self.table, rows), attributes=attributes, applications=None, **by_row)
        segment, unknown = self.segment and self.segment.take(rows), self.unknown and self.unknown.take(rows)
        spreads = {name: spread[rows] for name, spread in self.spreads.items()}
        return replace(part, segment=segment, spreads=spreads, unknown=unknown)


@dataclass(frozen=True, eq=False)
class Applications:
    """The decided and the withdrawn files together, in the groups and segments of the decided. They have no outcome."""

    portfolio: Portfolio
    withdrawn: Flags


def _part(table: Table, rows: Codes) -> Table:
    """Copying a large file's rows would double its memory."""
    return table.take(rows, lazy=len(rows) > MOST_ROWS_COPIED)


@dataclass(frozen=True, eq=False)
class PreparedPortfolio:
    """A portfolio with its column roles, split and warnings. A row shares its code in `repeats` with its copies."""

    portfolio: Portfolio
    roles: Roles
    parts: SplitRows
    warnings: tuple[Message, ...]
    repeats: Codes | None = None
    dropped_controls: tuple[str, ...] = ()


def prepare_portfolio(study: Study, table: Table, profile: Profile, check: Check = lambda: None) -> PreparedPortfolio:
    """`check` is called between the steps, and raises to cancel."""
    roles, input_warnings = assign_roles(study, table, profile, personal_columns(study, table))
    _refuse_ids_as_attributes(study, table)
    check_lawful(study, profile)
    for key in ("score", "price"):
        if column := getattr(study.existing, key, None):
            numbers_of(table, column, f"existing.{key}")
    check()
    customers = filter(None, {*roles.having("id_like", "identifying", "personal"), study.split.customer, study.data.id})
    whole = with_private_words(table, [found.name for name in customers if (found := table.find(name)) is not None])
    table = rows_used(study, whole)
    recorded = read_outcome(table, study.outcome)
    # An attribute is an input to the full model, but only a label to an audit.
    labels = [table.column(each.column) for each in study.attribute if each.column and not study.trains]
    unhashed = {*roles.having("id", "id_like", "constant", "excluded"), *(each.name for each in labels)}
    content = [table.columns[name] for name in sorted(table.columns, key=cell_key) if name not in unhashed]
    repeats, repeat_warnings = find_repeats(study, table, roles, check)
    draw = partial(split_rows, table=table, content=content, labels=labels, strata=recorded, seed=study.seed)
    parts, window = split_and_window(study, whole, table, recorded, partial(draw, check=check, repeats=repeats))
    learnt = np.isin(np.arange(table.rows), np.concatenate(parts[:2])) if study.trains or study.repair else None
    portfolio, warnings = build_portfolio(study, table, window, learnt)
    portfolio, withdrawal_warnings = read_withdrawals(study, whole, portfolio, study.data.weight)
    if study.trains or study.repair:
        _check_split(portfolio, parts, study)
    read = storable_notes(table.notes, whole.find, roles.having("personal", "identifying"))
    noted = *read, *repeat_warnings, *warnings, *withdrawal_warnings, *input_warnings
    return PreparedPortfolio(portfolio, roles, parts, noted, repeats)


def build_portfolio(
    study: Study, table: Table, window: Window | None = None, learnt: Flags | None = None
) -> tuple[Portfolio, list[Message]]:
    weight = read_weight(table, study.data.weight)
    outcome, young_notes = study_outcomes(study, table, window)
    repaired = study.repair.groups if study.repair else None
    refused = read_refusals(table, study.existing)
    attributes, warnings = group_attributes(study.attribute, table, weight, repaired, refused, learnt)
    profit = read_profit(table, study.money or Money(), known_chances(outcome))
    priced = ~np.isnan(profit)
    unknown = outcome == NO_OUTCOME
    if unpriced := table.count(~priced & ~unknown):
        warnings.append(say("money.missing", rows=unpriced))
    if study.outcome and unknown.any():
        warnings.append(say("outcome.unknown", rows=table.count(unknown)))
    if refused is not None:
        priced |= refused & unknown
    segment, notes = group_segments(study.data.segment, table, weight) if study.data.segment else (None, [])
    warnings += [each for each in notes if each not in warnings]
    table, unit, doubts = check_prices(table, study.existing, weight) if study.existing else (table, None, [])
    portfolio = Portfolio(table, weight, outcome, np.nan_to_num(profit), priced, attributes, segment)
    amount = study.money.amount if study.money else None
    return replace(portfolio, price_unit=unit, amount_column=amount), [*young_notes, *warnings, *doubts]


def read_withdrawals(
    study: Study, whole: Table, portfolio: Portfolio, weight: str | None
) -> tuple[Portfolio, list[Message]]:
    """The portfolio with its `applications`. `whole` is the file before any row was left out."""
    if not (existing := study.existing) or not existing.decision or not existing.withdrawn:
        return portfolio, []
    table = _rows_kept(study, whole)
    approved, refused = read_decision(table, existing)
    withdrawn = (column := table.column(existing.decision)).is_among(existing.withdrawn)
    portfolio, warnings = with_withdrawn(portfolio, table, read_weight(table, weight), approved | refused, withdrawn)
    if not withdrawn.any():
        warnings.append(say("withdrawal.none_found", column=column.name, found=commonest(column)))
    return portfolio, warnings


def with_withdrawn(
    portfolio: Portfolio, table: Table, weight: Floats, decided: Flags, withdrawn: Flags
) -> tuple[Portfolio, list[Message]]:
    """`portfolio` is of the `decided` rows of `table`. A value that none of those has is `unknown`, with a warning."""
    rows = np.flatnonzero(decided | withdrawn)
    table, withdrawn, warnings = _part(table, rows), withdrawn[rows], list[Message]()

    def alike(grouping: Grouping) -> Grouping:
        rule, known = grouping.rule, grouping.known
        if rule.is_estimated:
            rule, uneven = without_uneven_sources(rule, table, withdrawn)
            warnings.extend(say("uneven.withdrawn", note=each) for each in uneven)
            mix = grouping.source.mixes if grouping.source else weight[rows]
            probabilities = estimate_rows(rule, table, mix).probabilities
            return estimated_grouping(rule, probabilities, weight[rows], grouping.reference, grouping.names)
        if any(table.find(name) is None for name in rule.columns()):
            labels = np.full(len(rows), len(known), np.int16)
        else:
            places = {name: place for place, name in enumerate(known)}
            labels = np.array([places.get(name, len(known)) for name in (*rule.names, UNKNOWN)], np.int16)
            not_known = new_unknown_words(rule, table)
            labels = labels[np.where(not_known, -1, rule.assign(table))]
            unplaced = withdrawn & (labels == len(known)) & ~not_known
            warnings.extend(stray_notes("withdrawal.strays", rule, table, unplaced))
        names = (*known, UNKNOWN) if (labels == len(known)).any() else grouping.names
        return replace(grouping, names=names, membership=Declared(labels, len(names)))

    attributes = {name: alike(grouping) for name, grouping in portfolio.attributes.items()}
    outcome, profit = np.full(len(rows), NO_OUTCOME, np.int8), np.broadcast_to(0.0, len(rows))
    segment = portfolio.segment and alike(portfolio.segment)
    together = Portfolio(table, weight[rows], outcome, profit, np.zeros(len(rows), bool), attributes, segment)
    return replace(portfolio, applications=Applications(together, withdrawn)), warnings


def _refuse_ids_as_attributes(study: Study, table: Table) -> None:
    for position, attribute in enumerate(study.attribute):
        if attribute.column:
            column = table.column(attribute.column)
            is_id = study.data.id and table.column(study.data.id) is column
            if is_id or (not attribute.groups and looks_like_id(column)):
                raise FairDeskError(say("groups.id", column=column.name), f"attribute.{position}.column")


def _rows_kept(study: Study, table: Table) -> Table:
    """The rows that pass the filters and have a weight."""
    for name, selector in study.data.keep.items():
        column = table.column(name, "data.keep")
        kept = select(column, selector, "data.keep")
        if not kept.any():
            raise FairDeskError(say("keep.nothing", column=column.name, found=commonest(column)), "data.keep")
        table = filter_rows(table, kept, say("step.filtered", column=column.name), "data.keep")
    if study.data.weight:
        table = filter_rows(table, read_weight(table, study.data.weight) > 0, say("step.no_weight"), "data.weight")
    return table


def rows_used(study: Study, table: Table) -> Table:
    """The table without its unusable rows, which are counted in `steps`. Those not asked for get a note too."""
    table = _rows_kept(study, table)
    if (existing := study.existing) and existing.decision:
        approved, refused = read_decision(table, existing)
        column, decided = table.column(existing.decision), approved | refused
        pursued = ~column.is_among(existing.withdrawn)
        if (others := pursued & ~decided & ~column.is_empty()).any():
            note = say("period.other_decisions", column=column.name, found=commonest(column, others))
            table = replace(table, notes=(*table.notes, note))
        table = _note_blanks(table, column.name, column.is_empty() & pursued & ~decided)
        table = filter_rows(table, pursued, say("step.withdrawn"), "existing.withdrawn")
        table = filter_rows(table, decided[pursued], say("step.undecided"), "existing.decision")
    elif existing and existing.score and not existing.model:
        scored = ~np.isnan(numbers_of(table, existing.score, "existing.score"))
        table = _note_blanks(table, table.column(existing.score).name, ~scored)
        table = filter_rows(table, scored, say("step.no_score"), "existing.score")
    if study.split.date:
        column = table.column(study.split.date, "split.date")
        if column.numbers is None:
            problem = say("split.not_dates", column=column.name, found=commonest(column, most=3))
            raise FairDeskError(problem, "split.date")
        if study.trains or study.repair:
            table = _note_blanks(table, column.name, np.isnan(column.numbers))
            table = filter_rows(table, ~np.isnan(column.numbers), say("step.no_date"), "split.date")
    return replace(table, steps=(*table.steps, Step(say("step.used"), table.count(np.ones(table.rows, bool)))))


def _note_blanks(table: Table, column: str, blank: Flags) -> Table:
    if not blank.any():
        return table
    return replace(table, notes=(*table.notes, say("rows.blank", column=column, rows=table.count(blank))))


def filter_rows(table: Table, kept: Flags, step: Message, setting: str | None = None) -> Table:
    if kept.all():
        return table
    if not kept.any():
        raise FairDeskError(say("rows.none_left", step=step), setting)
    return replace(table.take(np.flatnonzero(kept)), steps=(*table.steps, Step(step, table.count(~kept))))


def _check_split(portfolio: Portfolio, parts: SplitRows, study: Study) -> None:
    for name, rows in parts._asdict().items():
        good, bad, _ = np.bincount(portfolio.outcome[rows], minlength=3).tolist()
        # One class among the test rows only leaves a figure absent.
        enough = {"fit": (good and bad) or not study.trains, "tune": good and bad, "test": len(rows)}
        if not enough[name]:
            raise FairDeskError(say("split.too_few", part=name, good=good, bad=bad), "split")
