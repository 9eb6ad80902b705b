"""Inputs that alone give away a protected attribute, or the outcome. Judged without the test rows."""

import numpy as np

from fairdesk.engine.audit.single_input import SingleInput
from fairdesk.engine.data.groups import Grouping
from fairdesk.engine.data.portfolio import Portfolio
from fairdesk.engine.data.roles import Roles
from fairdesk.engine.data.table import Column, Floats
from fairdesk.engine.i18n import Message, say
from fairdesk.engine.models.trainer import repayment
from fairdesk.engine.progress import Progress
from fairdesk.engine.study.cells import UNKNOWN

# A strong proxy is not a giveaway: in Adult, `relationship` tells who is married with an AUC of 0.998, and says far
# less of the other marital statuses. So an input must tell one group all but perfectly, or every group nearly so.
ONE_GROUP_AUC, EVERY_GROUP_AUC = 0.9995, 0.99
INDICATOR_CORRELATION = 0.9
LEAK_AUC = 0.95
FEWEST_ROWS = 10


def indicator(grouping: Grouping, group: str) -> Floats:
    """1 in the group, 0 in another, and NaN where the group is unknown."""
    return grouping.relabelled({group: 1, UNKNOWN: np.nan}, 0)


def screen_inputs(roles: Roles, fit: Portfolio, tune: Portfolio, progress: Progress) -> tuple[Roles, list[Message]]:
    """The roles with every giveaway protected, unless the study allows it, and the warnings."""
    parts = (fit, tune)
    attributes = {
        name: {group: [indicator(part.attributes[name], group) for part in parts] for group in grouping.known}
        for name, grouping in fit.attributes.items()
        if grouping.rule.column
    }
    outcomes = [repayment(part) for part in parts]
    giveaways, warnings = [], []
    for name in roles.full:
        progress.check()
        alone = SingleInput(name, parts)
        if _enough(outcomes) and (area := alone.auc(outcomes) or 0.0) >= LEAK_AUC:
            warnings.append(say("inputs.leak", column=name, auc=area))
        if roles.by_column[name] != "input" or name in roles.allowed:
            continue
        columns = [part.table.columns[name] for part in parts]
        for attribute, groups in attributes.items():
            if group := _given_away(alone, columns, groups):
                giveaways.append(name)
                warnings.append(say("inputs.giveaway", column=name, group=group, attribute=attribute))
                break
    return roles.protecting(giveaways), warnings


def _given_away(alone: SingleInput, columns: list[Column], groups: dict[str, list[Floats]]) -> str | None:
    areas = {group: alone.auc(members) or 0.0 for group, members in groups.items() if _enough(members)}
    if areas and (max(areas.values()) >= ONE_GROUP_AUC or min(areas.values()) >= EVERY_GROUP_AUC):
        return max(areas, key=areas.__getitem__)
    return next((group for group, members in groups.items() if _indicates(columns, members)), None)


def _enough(members: list[Floats]) -> bool:
    return all((each == side).sum() >= FEWEST_ROWS for each in members for side in (0, 1))


def _indicates(columns: list[Column], members: list[Floats]) -> bool:
    """Whether a column of two values, or of one and blanks, is the group's indicator but for a few slips."""
    values = np.concatenate([each.cells.codes if each.numbers is None else each.numbers for each in columns])
    inside = np.concatenate(members)
    values, inside = np.nan_to_num(values, nan=-1)[~np.isnan(inside)], inside[~np.isnan(inside)]
    if min(inside.sum(), (1 - inside).sum()) < 3 or len(np.unique(values[:1000])) > 3:
        return False
    flags = (values == value for value in np.unique(values)[:3])
    return any(not flag.all() and abs(np.corrcoef(flag, inside)[0, 1]) >= INDICATOR_CORRELATION for flag in flags)
