"""Inputs that alone give away a protected attribute, or the outcome. Judged without the test rows."""

import numpy as np
import pandas as pd

from fairdesk.engine.audit.leaks import LEAK_AUC
from fairdesk.engine.base import Message, Progress, say
from fairdesk.engine.policies.models.trainer import repayment
from fairdesk.engine.portfolio.banding import band_codes, band_tops
from fairdesk.engine.portfolio.grouping import EstimatedGrouping, Grouping
from fairdesk.engine.portfolio.portfolio import Portfolio
from fairdesk.engine.portfolio.roles import Roles
from fairdesk.engine.reading.table import Codes, Column, Floats
from fairdesk.engine.stats.auc import auc_of_steps
from fairdesk.engine.stats.sandwich import MOST_DILUTED
from fairdesk.engine.study.cells import UNKNOWN

# A strong proxy is not a giveaway: in Adult, `relationship` tells who is married with an AUC of 0.998, and says far
# less of the other marital statuses. So an input must tell one group all but perfectly, or every group nearly so.
ONE_GROUP_AUC, EVERY_GROUP_AUC = 0.9995, 0.99
INDICATOR_CORRELATION = 0.9
FEWEST_ROWS = 10
COARSE_BANDS, FINE_BANDS = 16, 255
Indicators = dict[str, dict[str, list[Floats]]]


class SingleInput:
    """A quick classifier on one input: each bin is scored by its share of the group among the fit rows.

    Numbers are tried in coarse bins, in fine bins, and in their own order either way; the tune rows pick one.
    """

    def __init__(self, name: str, parts: tuple[Portfolio, ...]) -> None:
        """`parts` are the fit rows, the tune rows, and then the rows to report on, if they are others."""
        self._parts = parts
        columns = [part.table.columns[name] for part in parts]
        self._binnings: list[tuple[list[Codes], int]] = []
        self._ranks: list[Codes] | None = None
        if columns[0].numbers is None:
            codes = [each.cells.codes.astype(np.intp) + 1 for each in columns]
            self._binnings.append((codes, len(columns[0].keys) + 1))
            return
        numbers = [each.numbers for each in columns if each.numbers is not None]
        for bands in (COARSE_BANDS, FINE_BANDS):
            tops = band_tops(numbers[0], parts[0].weight, bands)
            self._binnings.append(([band_codes(each, tops) for each in numbers], len(tops) + 1))
        self._ranks = [pd.factorize(each, sort=True)[0] + 1 for each in numbers]

    def auc(self, membership: list[Floats]) -> float | None:
        """On the last of the parts. `membership` is as `indicator` gives it, for each part."""
        by_part = (sides(members, part.weight) for part, members in zip(self._parts, membership, strict=True))
        inside, outside = zip(*by_part, strict=True)
        if not inside[0].sum() or not outside[0].sum():
            return None
        overall = inside[0].sum() / (inside[0].sum() + outside[0].sum())
        scorings: list[tuple[list[Codes], int]] = []
        for codes, size in self._binnings:
            members, others = (np.bincount(codes[0], side[0], size) for side in (inside, outside))
            rank = np.unique((members + overall) / (np.abs(members + others) + 1), return_inverse=True)[1]
            scorings.append(([rank[each] for each in codes], -1))
        if self._ranks:
            scorings += [(self._ranks, -1), (self._ranks, 1)]

        def area(scoring: tuple[list[Codes], int], part: int) -> float | None:
            ranks, step = scoring
            steps = (np.bincount(ranks[part], side[part]).astype(float)[::step] for side in (inside, outside))
            return auc_of_steps(*steps)

        return area(max(scorings, key=lambda scoring: area(scoring, 1) or 0.0), -1)


def indicator(grouping: Grouping, group: str) -> Floats:
    """Each row's weight in the group, and NaN where its group is unknown."""
    weights = grouping.weights(group)
    return np.where(grouping.members(UNKNOWN), np.nan, weights) if UNKNOWN in grouping.names else weights


def sides(members: Floats, weight: Floats) -> tuple[Floats, Floats]:
    """The rows' weights inside a group and outside it, from its `indicator`."""
    return weight * np.nan_to_num(members), weight * np.nan_to_num(1 - members)


def group_indicators(parts: tuple[Portfolio, ...]) -> Indicators:
    """Those of each known group, in each part. An intersection has none."""
    return {
        name: {group: [indicator(part.attributes[name], group) for part in parts] for group in grouping.known}
        for name, grouping in parts[0].attributes.items()
        if not grouping.rule.parts
    }


def group_aucs(alone: SingleInput, groups: dict[str, list[Floats]]) -> dict[str, float]:
    """How well one input tells each group that has enough rows."""
    return {group: alone.auc(members) or 0.0 for group, members in groups.items() if enough_rows(members)}


def screen_inputs(roles: Roles, fit: Portfolio, tune: Portfolio, progress: Progress) -> tuple[Roles, list[Message]]:
    """The roles with every giveaway protected, unless the study allows it, and the warnings."""
    if not all(map(len, parts := (fit, tune))):
        return roles, []
    attributes = group_indicators(parts)
    for attribute, groups in attributes.items():
        # An estimated AUC is too rough to prove a giveaway, so only the rows that declared a group count.
        for place, part in enumerate(parts):
            if isinstance(grouping := part.attributes[attribute], EstimatedGrouping):
                for members in groups.values():
                    members[place][~grouping.probabilities.certain] = np.nan
    outcomes = [repayment(part) for part in parts]
    giveaways, warnings = [], []
    for name in roles.full:
        progress.check()
        if name in roles.allowed and roles.by_column[name] == "input":
            continue
        alone = SingleInput(name, parts)
        if enough_rows(outcomes) and (area := alone.auc(outcomes) or 0.0) >= LEAK_AUC:
            warnings.append(say("inputs.leak", column=name, auc=area))
        if roles.by_column[name] != "input":
            continue
        columns = [part.table.columns[name] for part in parts]
        for attribute, groups in attributes.items():
            if group := _given_away(alone, columns, groups):
                giveaways.append(name)
                warnings.append(say("inputs.giveaway", column=name, group=group, attribute=attribute))
                break
    return roles.changed_to(dict.fromkeys(giveaways, "protected")), warnings


def _given_away(alone: SingleInput, columns: list[Column], groups: dict[str, list[Floats]]) -> str | None:
    areas = group_aucs(alone, groups)
    if areas and (max(areas.values()) >= ONE_GROUP_AUC or min(areas.values()) >= EVERY_GROUP_AUC):
        return max(areas, key=areas.__getitem__)
    return next((group for group, members in groups.items() if _indicates(columns, members)), None)


def enough_rows(members: list[Floats]) -> bool:
    """On both sides, in each part. Estimated rows count as the declared ones that they are worth."""

    def are_enough(side: Floats) -> bool:
        size, squares = side.sum(), side @ side
        return bool(size > 0 and size**2 >= FEWEST_ROWS * squares and squares <= MOST_DILUTED * size)

    return all(are_enough(side) for each in members for side in sides(each, np.ones(len(each))))


def _indicates(columns: list[Column], members: list[Floats]) -> bool:
    """Whether a column of two values, or of one and blanks, is the group's indicator but for a few rows."""
    values = np.concatenate([each.cells.codes if each.numbers is None else each.numbers for each in columns])
    inside = np.concatenate(members)
    values, inside = np.nan_to_num(values, nan=-1)[~np.isnan(inside)], inside[~np.isnan(inside)]
    if min(inside.sum(), (1 - inside).sum()) < 3 or len(np.unique(values[:1000])) > 3:
        return False
    flags = (values == value for value in np.unique(values)[:3])
    return any(not flag.all() and abs(np.corrcoef(flag, inside)[0, 1]) >= INDICATOR_CORRELATION for flag in flags)
