"""The names, addresses and the like that the models of formats 1 and 2 took for categories."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from fairdesk.engine.base import Message
from fairdesk.engine.policies.models.model import Model
from fairdesk.engine.policies.models.scorecard import Scorecard
from fairdesk.engine.portfolio.privacy import MANY_VALUES, RARE, are_personal_numbers, look_personal

HOLDS_VALUES = "privacy.held"
TEST_SHARE = 0.3


def private_inputs(stored: Any, usual: dict[str, Any] | None, applicants: float) -> list[str]:
    """Those of any model in a stored record. Their counts were not stored, so their number has to tell."""
    found = []
    for model in dict.fromkeys(_models(stored)):
        for place, each in enumerate(model.inputs):
            values, own = each.categories, usual["columns"].get(each.name, {}) if usual else {}
            if are_personal_numbers(each.name, np.array(own.get("numbers", ()), float), RARE):
                found.append(each.name)
            if isinstance(model, Scorecard):
                # A lender's own card lists each of its categories in a bin, and is meant to be shown.
                values = values if len(values) > sum(len(x.values) for x in model.bins[place]) else ()
            elif not model.is_trained_here:
                continue
            rare = len(values) > MANY_VALUES and (own.get("rare_learnt") or applicants < RARE * len(values))
            if len(values) > RARE and (rare or applicants < RARE / 2 * len(values) or look_personal(each.name, values)):
                found.append(each.name)
    return list(dict.fromkeys(found))


def columns_held(notes: Iterable[Message]) -> tuple[str, ...]:
    """The columns that a warning among these says are held."""
    lists = (each.values["columns"] for each in notes if each.kind == "private_values")
    return tuple(str(name) for each in lists if isinstance(each, tuple) for name in each)


def stored_warning(columns: list[str]) -> list[dict[str, Any]]:
    return [{"key": HOLDS_VALUES, "values": {"columns": columns}}] if columns else []


def flag_policy(policy: dict[str, Any]) -> None:
    """The migration from format 2. The policy needs the values to decide as it did, so it keeps them, and says so."""
    figures = policy["figures"]
    measured = sum(x for key, x in figures["total"].items() if key.endswith(("_approved", "_refused")))
    applicants = measured / (TEST_SHARE if figures["rows"] == "test" else 1)
    policy["notes"] += stored_warning(private_inputs(policy["policy"], policy["baseline"], applicants))


def _models(stored: Any) -> Iterator[Model]:
    if isinstance(stored, Model):
        yield stored
    elif isinstance(stored, dict | list):
        for each in stored.values() if isinstance(stored, dict) else stored:
            yield from _models(each)
