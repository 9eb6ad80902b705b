"""The repair methods by name, in the order that they run: the quick ones first."""

from collections.abc import Iterable

from fairdesk.engine.errors import FairDeskError, nearest
from fairdesk.engine.i18n import say
from fairdesk.engine.repair.blind_search import blind_search
from fairdesk.engine.repair.blind_tilt import blind_tilt
from fairdesk.engine.repair.cost_sweep import cost_sweep
from fairdesk.engine.repair.cutoff import cutoff
from fairdesk.engine.repair.fairness_sweep import fairness_sweep
from fairdesk.engine.repair.flip import flip
from fairdesk.engine.repair.group_cutoffs import group_cutoffs
from fairdesk.engine.repair.problem import Method

METHODS: dict[str, Method] = {
    "cutoff": cutoff,
    "flip": flip,
    "group_cutoffs": group_cutoffs,
    "blind_tilt": blind_tilt,
    "blind_search": blind_search,
    "cost_sweep": cost_sweep,
    "fairness_sweep": fairness_sweep,
}
"""Each is worded under `method.NAME`, `method.NAME.about` and `method.NAME.setting`."""
UNORDERED = ("blind_search",)
"""The methods whose setting is only a serial number, and makes no curve."""


def chosen_methods(names: Iterable[str]) -> list[Method]:
    names = tuple(names)
    for name in names:
        if name not in METHODS:
            close, known = nearest(name, METHODS), tuple(METHODS)
            problem = say("study.unknown_choice", key="repair.methods", value=name, nearest=close, known=known)
            raise FairDeskError(problem, "repair.methods")
    return [method for name, method in METHODS.items() if name in names]
