"""Which constraints cannot hold together, among the policies that were tried, and the nearest that can be had."""

import math
from collections.abc import Sequence
from itertools import combinations

from fairdesk.engine.i18n import Message, say
from fairdesk.engine.repair.constraints import Constraint
from fairdesk.engine.repair.problem import TuneMetrics


def conflict(constraints: Sequence[Constraint], tried: Sequence[TuneMetrics]) -> Message:
    """The fewest that no policy meets, and of those the furthest out of reach. Each in turn is then eased."""

    def meeting(places: Sequence[int]) -> list[TuneMetrics]:
        return [each for each in tried if all(constraints[at].holds(each.figures[at]) for at in places)]

    def shortfall(places: Sequence[int]) -> float:
        return min(sum(max(constraints[at].excess(each.figures[at]), 0) for at in places) for each in tried)

    by_size = (combinations(range(len(constraints)), size) for size in range(1, len(constraints) + 1))
    unmet = next(found for sets in by_size if (found := [each for each in sets if not meeting(each)]))
    places = max(unmet, key=shortfall)
    nearest = []
    for eased in places:
        others, own = [at for at in places if at != eased], constraints[eased]
        if figures := [x for each in meeting(others) if (x := each.figures[eased]) is not None]:
            figure = min(figures, key=own.excess)
            # Rounded outwards, so that what is quoted can really be had.
            figure = (math.ceil if figure > own.limit else math.floor)(figure * 1000) / 1000
            nearest.append(
                (own.describe(figure), tuple(constraints[at].describe(constraints[at].limit) for at in others))
            )
    wanted = tuple(constraints[at].describe(constraints[at].limit) for at in places)
    message = say("verdict.conflict" if len(places) > 1 else "verdict.out_of_reach", limits=wanted)
    for eased_to, held in nearest:
        sentence = say("verdict.nearest_with" if held else "verdict.nearest", nearest=eased_to, held=held)
        message = say("then", first=message, second=sentence)
    return message
