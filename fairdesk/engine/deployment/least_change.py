"""The least change that would have had a refused applicant approved: in the fewest inputs, and then the smallest."""

from dataclasses import replace

import numpy as np
import pandas as pd

from fairdesk.engine.base import Progress
from fairdesk.engine.policies.models.applicants import Applicants
from fairdesk.engine.policies.saved import SavedPolicy
from fairdesk.engine.reading.table import Column, Table
from fairdesk.engine.study.profile import PROFILES, load_profile

Change = dict[str, float | str]
MOST_CHANGED, MOST_DECIMALS = 4, 6
SHARES_OF_THE_WAY = np.geomspace(1e-7, 1, 200)


class LeastChange:
    """A search among each input's usual values. While no one input is enough, the one that helps most is changed."""

    def __init__(self, saved: SavedPolicy, applicant: Table) -> None:
        self._saved, self._applicant, self._rule = saved, applicant, (rule := saved.policy.rule)
        scored = {*(rule.score.columns() if rule.score else ()), *rule.reach.columns(), *(x.name for x in rule.inputs)}
        if (fixed := saved.protected) is None:
            named = (x for each in map(load_profile, PROFILES) for x in scored if each.characteristic(x))
            fixed = (*named, *([saved.figures.attribute] if saved.figures.attribute else []))
        usual = saved.baseline.columns if saved.baseline else {}
        self._usual = {name: own for name, own in usual.items() if name in scored and name not in fixed}

    def find(self) -> Change:
        """Empty if none is found. What is found has been decided again by the policy."""
        change, choices = Change(), [(name, value) for name in self._usual for value in self._choices(name)]
        while len(change) < MOST_CHANGED and (left := [each for each in choices if each[0] not in change]):
            tried = self._applicants(trials := [change | {name: value} for name, value in left])
            if len(passing := np.flatnonzero(self._rule.approval(tried) >= 1)):
                change = trials[min(passing, key=lambda at: self._distance(*left[at]))]
                for name in reversed(change):
                    change = self._tightened(change, name)
                return (
                    change if self._saved.decide_table(self._applicants([change]).table, Progress()).approved[0] else {}
                )
            met = sum((each.approval(tried) for each in self._rule.reach.bounds), np.zeros(len(left)))
            change = trials[np.lexsort((np.nan_to_num(np.asarray(self._rule.ranking(tried)), nan=-np.inf), met))[-1]]
        return {}

    def _own(self, name: str) -> float:
        return np.nan if (numbers := self._applicant.column(name).numbers) is None else float(numbers[0])

    def _decimals(self, name: str) -> int:
        seen = np.array(self._usual[name].numbers)
        return next((x for x in range(MOST_DECIMALS) if (seen.round(x) == seen).all()), MOST_DECIMALS)

    def _choices(self, name: str) -> list[float] | list[str]:
        usual, column = self._usual[name], self._applicant.column(name)
        if self._rule.columns()[name] == "text":
            return [dict(zip(column.keys, column.cells.categories, strict=True)).get(x, x) for x in usual.words]
        cards = (x.card for x in (self._rule, *self._rule.reach.conditions) if x.card and name in x.card.names)
        edges = [edge for card in cards for each in card.bins[card.names.index(name)] for _, edge in each.limits]
        near = np.add.outer(edges, np.array([-1, 0, 1]) / 10 ** (digits := self._decimals(name))).round(digits)
        return sorted({*usual.numbers, *(x for x in near.ravel().tolist() if not usual.excludes(x))})

    def _distance(self, name: str, value: float | str) -> float:
        """As a share of the input's usual range. Another category, or a value for a blank, counts as half of it."""
        if isinstance(value, str) or np.isnan(self._own(name)):
            return 0.5
        return abs(value - self._own(name)) / float(np.ptp(self._usual[name].numbers or (0,)) or 1)

    def _tightened(self, change: Change, name: str) -> Change:
        """With that input as near to the applicant's own value as still passes."""
        while not (isinstance(value := change[name], str) or np.isnan(own := self._own(name))):
            values = (value + (own - value) * SHARES_OF_THE_WAY).round(self._decimals(name)).tolist()
            passed = self._rule.approval(self._applicants([change | {name: x} for x in values])) >= 1
            nearest = min((value, *np.compress(passed, values).tolist()), key=lambda x: abs(x - own))
            if nearest in (value, own):
                return {key: x for key, x in change.items() if key != name or nearest != own}
            change = change | {name: nearest}
        return change

    def _applicants(self, trials: list[Change]) -> Applicants:
        table = self._applicant.take(np.zeros(len(trials), np.intp))
        columns = dict(table.columns)
        for name in {name for each in trials for name in each}:
            old = table.column(name)
            if self._rule.columns()[name] == "text":
                new = Column(old.name, "text", text=pd.Categorical([x.get(name, old.cells[0]) for x in trials]))
            else:
                new = Column(old.name, "number", np.array([x.get(name, self._own(name)) for x in trials]))
            columns[old.name] = new
        return Applicants(replace(table, columns=columns), baseline=self._saved.baseline)
