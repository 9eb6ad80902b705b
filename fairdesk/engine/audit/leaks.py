"""Columns that were filled in after the decision, or after the outcome, and so give it away.

No honest input makes a default certain. Many make a refusal certain, since a lender has cut-offs and knock-out rules.
So a column is held to follow the decision only where one side has no real value in it, or where its words say so.
"""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from fairdesk.engine.base import Check, say
from fairdesk.engine.portfolio.loan_fields import BAD, GOOD, NO_OUTCOME, read_refusals
from fairdesk.engine.portfolio.portfolio import PreparedPortfolio
from fairdesk.engine.reading.table import Codes, Column, Flags, Floats, Table
from fairdesk.engine.stats.auc import auc_of_steps
from fairdesk.engine.study import Study
from fairdesk.engine.study.cells import heading_words
from fairdesk.engine.study.columns import Leak

LEAK_AUC = 0.95
# Cells belong to one side if they are so many times as common there, that side has nearly all, and it is no chance.
TIMES_AS_COMMON, PURITY, CHANCE = 50, 0.9, 1e-6
MOST_WORDS_READ = 30
FEWEST_TERMS = 10
MOST_ROWS_SCREENED = 60_000
_DECISION_WORD = re.compile(
    r"action|adverse|approved|decision|declin\w+|denials?|denied|disbursed|funded|originated|reasons?|reject\w*"
    r"|accepte|accorde|motifs?|refus\w*|rejet\w*"
    r"|turndown|noaa|motiv[oi]|rechaz\w+|recusa\w*|ablehnung\w*"
)


@dataclass(frozen=True)
class ValueCounts:
    """The rows with each of a column's values: `counts[GOOD]` repaid or were approved, and `counts[BAD]` did not.

    The first value is the empty cell. Then come the `numbers`, in order, and then the words.
    """

    counts: Codes
    numbers: Floats

    @classmethod
    def of(cls, column: Column, side: Codes) -> "ValueCounts":
        codes, numbers = np.zeros(len(column), np.intp), np.empty(0)
        if column.numbers is not None:
            places, numbers = pd.factorize(column.numbers, sort=True)
            codes = places + 1
        if column.text is not None:
            codes = np.where(column.text.codes >= 0, column.text.codes.astype(np.intp) + 1 + len(numbers), codes)
        counts = [column.count_by(np.where(side == each, codes, -1), codes.max() + 1) for each in (GOOD, BAD)]
        return cls(np.array(counts), numbers)

    def share(self, side: int, values: Flags) -> float:
        return float(self.counts[side, values].sum() / self.counts[side].sum())

    def only(self, *values: int) -> Flags:
        return np.isin(np.arange(self.counts.shape[1]), values)

    def belong_to(self, side: int, values: Flags, least_share: float = 0.0) -> bool:
        """Whether these values are all but confined to one side, and are at least that share of it."""
        own, stray = (int(self.counts[each, values].sum()) for each in (side, 1 - side))
        share = self.share(side, values)
        if not own or share < max(least_share, TIMES_AS_COMMON * self.share(1 - side, values)):
            return False
        return own >= PURITY * (own + stray) and self.beyond_chance(values)

    def beyond_chance(self, values: Flags) -> bool:
        """By the hypergeometric chance of the values falling on the two sides as they do."""
        rows, found = self.counts.sum(axis=1), self.counts[:, values].sum(axis=1)
        return sum(map(_log_ways, rows, found)) - _log_ways(rows.sum(), found.sum()) < math.log(CHANCE)

    def filled_for(self, side: int) -> bool:
        filled = ~self.only(0)
        # A few refusals are priced too, as counter-offers.
        mostly = self.share(side, filled) >= PURITY and self.share(1 - side, filled) <= 1 - PURITY
        return self.belong_to(side, filled) or (mostly and self.beyond_chance(filled))

    def real_values(self, side: int) -> Flags:
        """All values but the blank and what the other side has in its place, such as 0 or "none"."""
        return ~self.only(0, 1 + int(self.counts[1 - side, 1:].argmax()))

    def is_void_for(self, side: int) -> bool:
        """Whether three quarters of one side have a blank or a 0, where the other has many different numbers."""
        void = self.only(0, *(1 + np.flatnonzero(self.numbers == 0)))
        varied = np.count_nonzero(self.counts[1 - side, 1 : len(self.numbers) + 1]) > FEWEST_TERMS
        return bool(varied) and self.belong_to(side, void, 0.75)

    def has_own_values(self, side: int) -> bool:
        """Whether a quarter of one side has common values that the other lacks, such as "in collection"."""
        own, other = self.counts[side], self.counts[1 - side]
        return self.belong_to(side, (own >= max(10, own.sum() / 20)) & (other <= own / TIMES_AS_COMMON), 0.25)

    def has_own_range(self, side: int) -> bool:
        """Whether half of one side lies above, or below, all the other's numbers."""
        place = np.arange(self.counts.shape[1])
        number = (place > 0) & (place <= len(self.numbers))
        others = place[number & (self.counts[1 - side] > 0)]
        tails = (place < others[0], place > others[-1]) if len(others) else ()
        return any(self.belong_to(side, number & tail, 0.5) for tail in tails)

    def ranks_the_sides(self) -> bool:
        """Whether the numbers all but sort the sides, with the blanks first or last. Few rows must do better."""
        steps = self.counts[:, : len(self.numbers) + 1].astype(float)
        if not len(self.numbers) or steps.sum() < PURITY * self.counts.sum():
            return False
        areas = (auc_of_steps(*np.roll(steps, shift, axis=1)) or 0.5 for shift in (0, -1))
        return bool(max(max(area, 1 - area) for area in areas) >= LEAK_AUC + 0.5 / self.counts.sum(axis=1).min())


def _log_ways(among: int, chosen: int) -> float:
    return math.lgamma(among + 1) - math.lgamma(chosen + 1) - math.lgamma(among - chosen + 1)


def follows_outcome(sides: ValueCounts) -> bool:
    if any(map(sides.filled_for, (GOOD, BAD))) or sides.ranks_the_sides():
        return True
    if sides.belong_to(BAD, sides.real_values(BAD)) or sides.belong_to(GOOD, sides.real_values(GOOD), 0.25):
        return True
    # The commoner side has values of its own honestly: the best grade may hold no default.
    rarer = sides.counts[BAD].sum() <= sides.counts[GOOD].sum()
    return sides.has_own_range(BAD) or (rarer and sides.has_own_values(BAD))


def follows_decision(sides: ValueCounts, column: Column) -> bool:
    terms = sides.real_values(GOOD)
    # A loan's terms vary. One flag on a minority of the approved, such as a guarantee, is a rule of the lender's.
    least_share = 0.1 if np.count_nonzero(sides.counts[GOOD, terms]) > 1 else 0.5
    if any(map(sides.filled_for, (GOOD, BAD))) or sides.belong_to(GOOD, terms, least_share):
        return True
    if sides.is_void_for(BAD):
        return True
    words = [] if column.text is None else column.text.categories.tolist()
    said = heading_words(" ".join([column.name, *(words if len(words) <= MOST_WORDS_READ else ())]))
    if any(map(_DECISION_WORD.fullmatch, said)):
        # A third or fourth reason for refusal is too rare to be beyond chance.
        refused_alone = sides.counts[BAD, 1:].any() and not sides.counts[GOOD, 1:].any()
        return bool(refused_alone) or sides.belong_to(BAD, sides.real_values(BAD)) or sides.has_own_values(BAD)
    # A flag on some of the refused, or a count that is 0 for all the approved, is a knock-out rule.
    is_count = len(sides.numbers) > 2 and sides.numbers[0] == 0
    return not is_count and sides.belong_to(BAD, sides.real_values(BAD), PURITY)


def of_approved_alone(study: Study, table: Table, names: Iterable[str]) -> set[str]:
    """The columns with a value for approved loans alone, however few, as a pricing exception has."""
    if (refused := read_refusals(table, study.existing)) is None or refused.all() or not refused.any():
        return set()
    sides = {name: ValueCounts.of(table.column(name), np.where(refused, BAD, GOOD)) for name in names}
    filled = {name: each for name, each in sides.items() if each.counts.shape[1] > 1}
    return {name for name, each in filled.items() if each.belong_to(GOOD, each.real_values(GOOD))}


def find_leaks(
    study: Study, table: Table, outcome: Codes, names: Iterable[str], check: Check = lambda: None
) -> dict[str, Leak]:
    """Those of the named columns that follow the decision or the outcome, in these rows."""
    refused = read_refusals(table, study.existing)
    decision = np.full(table.rows, NO_OUTCOME) if refused is None else np.where(refused, BAD, GOOD)
    decided, matured = ((each == GOOD).any() and (each == BAD).any() for each in (decision, outcome))
    # The lender's score comes before the decision, however well it tells it.
    score = table.find(study.existing.score) if study.existing and study.existing.score else None
    found: dict[str, Leak] = {}
    for name in names:
        check()
        if (column := table.columns[name]).is_empty().all() or (score is not None and name == score.name):
            continue
        # What only defaults have is blank for the refused too, so the outcome is asked first.
        if matured and follows_outcome(ValueCounts.of(column, outcome)):
            found[name] = "after_outcome"
        elif decided and follows_decision(ValueCounts.of(column, decision), column):
            found[name] = "after_decision"
    return found


def keep_out_leaks(study: Study, prepared: PreparedPortfolio, check: Check) -> PreparedPortfolio:
    """Without the inputs and controls that leak, unless the study allows them. Judged without the test rows."""
    portfolio, table, warnings = prepared.portfolio, prepared.portfolio.table, list(prepared.warnings)
    allowed = {table.column(name).name for name in study.model.allow}
    rows = np.union1d(*(part[:MOST_ROWS_SCREENED] for part in prepared.parts[:2]))
    if prepared.repeats is not None:
        # A copy is no more evidence.
        rows = rows[np.unique(prepared.repeats[rows], return_index=True)[1]]
    seen = portfolio.take(rows)
    controls = study.existing.controls if study.existing else ()
    names = dict.fromkeys([*prepared.roles.having("input", "protected"), *(table.column(n).name for n in controls)])
    found = find_leaks(study, seen.table, seen.outcome, names, check)
    leaks = {name: kind for name, kind in found.items() if name not in allowed}
    for kind in sorted(set(leaks.values())):
        warnings.append(say(f"inputs.{kind}", columns=tuple(name for name in leaks if leaks[name] == kind)))
    if let_in := tuple(name for name in found if name in allowed):
        warnings.append(say("inputs.leak_allowed", columns=let_in))
    dropped = tuple(name for name in controls if table.column(name).name in leaks)
    roles = prepared.roles.changed_to(leaks)
    return replace(prepared, roles=roles, warnings=tuple(warnings), dropped_controls=dropped)
