"""The groups of an age attribute that hold only applicants whom the profile allows a lender to favour."""

import math
import re

from fairdesk.engine.data.groups import GroupRule
from fairdesk.engine.errors import FairDeskError
from fairdesk.engine.study.cells import REST, Cell, Selector, cell_key, parse_band
from fairdesk.engine.study.profile import Profile

ADULT, OLDEST = 18, 120
_OR_OLDER = re.compile(r"(\d+) ?(?:\+|(?:years? |ans )?(?:or|and|ou|et) (?:older|over|more|above|up|plus))")


def elder_groups(rule: GroupRule, profile: Profile) -> tuple[str, ...]:
    """From the rule's bands or values, or else from a name such as "62 or older"."""
    age = profile.elder_age
    if not age or not rule.column or "age" not in map(profile.characteristic, (rule.column, rule.name)):
        return ()

    def are_elders(*ages: Cell) -> bool:
        return bool(ages) and all(age - 1 < _lowest_age(each) <= OLDEST for each in ages)

    def holds_elders(name: str, selector: Selector) -> bool:
        if not isinstance(selector, str):
            return are_elders(*selector) or (rule.type == "text" and are_elders(name))
        if selector.strip() != REST:
            return are_elders(selector)
        bands = [parse_band(each) for each in rule.groups.values() if isinstance(each, str) and each != selector]
        taken = all(any(band.low <= year <= band.high for band in bands) for year in range(ADULT, age))
        return taken if bands else are_elders(name)

    return tuple(name for name, selector in rule.groups.items() if holds_elders(name, selector))


def _lowest_age(value: Cell) -> float:
    if found := _OR_OLDER.fullmatch(key := cell_key(value)):
        return float(found[1])
    try:
        return parse_band(key).low
    except FairDeskError:
        return -math.inf
