"""A study being edited: its settings, laid out as in the file, and not necessarily valid."""

from copy import deepcopy
from dataclasses import dataclass, field
from functools import cached_property, reduce
from typing import Any

from fairdesk.engine.base import FairDeskError, say
from fairdesk.engine.base.i18n import Vocabulary
from fairdesk.engine.exhibits.phrases import vocabulary_of
from fairdesk.engine.study import Study, parse_study, study_settings
from fairdesk.engine.study.estimation import LEVELS
from fairdesk.engine.study.parsing import parse_section
from fairdesk.engine.study.reading import Source
from fairdesk.engine.study.schema import attribute_label

Key = tuple[str | int, ...]

ROLE_KEYS: dict[str, Key] = {
    "outcome": ("outcome", "column"),
    "decision": ("existing", "decision"),
    "score": ("existing", "score"),
    "price": ("existing", "price"),
    "id": ("data", "id"),
    "weight": ("data", "weight"),
}
ROLE_LISTS: dict[str, Key] = {
    "excluded": ("model", "exclude"),
    "protected": ("model", "protected"),
    "input": ("model", "allow"),
}
# Changing the key resets these settings beside it.
_DEPENDENTS: dict[Key, tuple[str, ...]] = {
    ("outcome", "column"): ("good", "bad"),
    ("existing", "decision"): ("approved", "refused", "withdrawn"),
    ("existing", "score"): ("cutoff", "higher_is_better"),
    ("existing", "model"): ("cutoff", "reading"),
    ("repair", "attribute"): ("groups",),
}
# Removing the key removes these too.
_NEEDING: dict[Key, tuple[str, ...]] = {
    ("outcome", "column"): ("date", "window_months", "as_of"),
    ("existing", "decision"): ("reasons",),
    ("existing", "price"): ("price_unit", "price_controls"),
    ("restitution", "term"): ("term_unit", "rate", "opened", "as_of"),
}
# The first setting requires the second. Checked here, for a clearer message than "missing key".
_REQUIRES: tuple[tuple[Key, Key], ...] = ((("outcome", "column"), ("outcome", "good")),)
MOST_TIMES_THE_GAIN = 200


@dataclass(frozen=True)
class Draft:
    settings: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def of(cls, study: Study) -> "Draft":
        """A gain or a loss of 1 is an answer too, unless both are 1 for want of one."""
        draft, money = cls(study_settings(study)), study.money
        if money and ((money.gain, money.loss) != (1, 1) or {"gain", "loss"} <= money.model_fields_set):
            for key in ("gain", "loss"):
                draft = draft.set(("money", key), draft.get(("money", key), 1))
        return draft

    def get(self, key: Key, default: Any = None) -> Any:
        found: Any = self.settings
        try:
            for step in key:
                found = found[step]
        except (KeyError, IndexError):
            return default
        return found

    def set(self, key: Key, value: Any) -> "Draft":
        """None or an empty value removes the setting, and any section that this leaves empty."""
        settings = deepcopy(self.settings)
        # Beside a model, the cut-off is the model's, whichever column checks it.
        if value != self.get(key) and not (key == ROLE_KEYS["score"] and self.get(("existing", "model"))):
            for dependent in _DEPENDENTS.get(key, ()):
                _put(settings, (*key[:-1], dependent), None)
        for dependent in _NEEDING.get(key, ()) if not value else ():
            _put(settings, (*key[:-1], dependent), None)
        _put(settings, key, value)
        return Draft(settings)

    def study(self) -> Study:
        self._check_required((*_REQUIRES, (("existing", "decision"), ("existing", "approved"))))
        existing = self.get(("existing",), {})
        is_scored = existing.get("score") or existing.get("model")
        if is_scored and existing.get("cutoff") is None and not existing.get("decision"):
            raise FairDeskError(say("draft.cutoff"), "existing.cutoff")
        return parse_study(self.settings)

    def check_money(self) -> None:
        """A study file may leave the gain and the loss at 1. The window asks, since those mislead."""
        for key in ("gain", "loss") if self.trains or self.get(("repair",)) else ():
            if self.get(("money", key)) is None:
                raise FairDeskError(say("draft.money"), f"money.{key}")
        sums = sorted(x for key in ("gain", "loss") if isinstance(x := self.get(("money", key)), int | float))
        if sums[1:] and 0 < sums[0] < 1 < sums[1] and sums[1] > MOST_TIMES_THE_GAIN * sums[0]:
            raise FairDeskError(say("draft.mixed_money"), "money.gain")

    def as_written(self) -> Study:
        """Checks each setting's type, but not that the study can run."""
        self._check_required(_REQUIRES)
        return parse_section(Study, self.settings)

    def reading_settings(self) -> dict[str, Any]:
        data = {key: value for key, value in self.get(("data",), {}).items() if key in Source.model_fields}
        bare = reduce(lambda draft, name: draft.set(("column", name, "label"), None), self.get(("column",), ()), self)
        others = {key: bare.settings[key] for key in ("column", "demographics", "profile") if key in bare.settings}
        return others | {"data": data}

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return vocabulary_of(self.settings)

    def reading(self) -> Study:
        """A study of only the settings that decide what table is read."""
        return parse_section(Study, self.reading_settings())

    def _check_required(self, pairs: tuple[tuple[Key, Key], ...]) -> None:
        tests = ((("test", place), ("test", place, "column")) for place in range(len(self.get(("test",), ()))))
        for given, needed in (*pairs, *tests):
            if self.get(given) and not self.get(needed):
                raise FairDeskError(say(f"draft.{needed[-1]}"), ".".join(map(str, needed)))

    @property
    def attributes(self) -> list[dict[str, Any]]:
        return list(self.get(("attribute",), []))

    @property
    def labels(self) -> list[str]:
        return list(map(attribute_label, self.attributes))

    def with_attribute(self, index: int, attribute: dict[str, Any] | None) -> "Draft":
        """Add, change or remove an attribute, and update the settings that name it or its groups."""
        attributes = self.attributes
        old = self.labels[index] if index < len(attributes) else None
        changed = ((attribute or {}).get(key) != attributes[index].get(key) for key in ("groups", "unknown"))
        regrouped = bool(old and attribute) and any(changed)
        attributes[index : index + 1] = [attribute] if attribute else []
        new = self.set(("attribute",), attributes).labels[index] if attribute else None
        kept = []
        for each in attributes:
            if old in each.get("cross", ()):
                each = each | {"cross": [new if name == old else name for name in each["cross"]]}
                each = {key: value for key, value in each.items() if key != "reference" or not regrouped}
            if None not in each.get("cross", ()):
                kept.append(each)
        draft = self.set(("attribute",), kept)
        if (repaired := self.get(("repair", "attribute"))) is None:
            return draft
        also = [x | {"attribute": new} if x["attribute"] == old else x for x in draft.get(("repair", "also"), ())]
        draft = draft.set(("repair", "also"), [each for each in also if each["attribute"] in draft.labels])
        if repaired not in draft.labels:
            return draft.set(("repair", "attribute"), new) if new and repaired == old else draft.set(("repair",), None)
        names = set((attribute or {}).get("groups", ()))
        outdated = regrouped and repaired == old and not names >= set(self.get(("repair", "groups"), ()))
        return draft.set(("repair", "groups"), None) if outdated else draft

    @property
    def trains(self) -> bool:
        is_audit = self.get(("existing",)) or self.get(("test",))
        return bool(self.get(("model", "train"), not is_audit) and self.get(("outcome",)))

    def repairing(self, attribute: str | None) -> "Draft":
        """With remedies for that attribute, or with none."""
        return self.set(("repair", "attribute"), attribute) if attribute else self.set(("repair",), None)

    def role(self, column: str) -> str | None:
        """The role that the settings give a column, if any."""
        roles = [role for role, key in ROLE_KEYS.items() if self.get(key) == column]
        roles += ["split"] * (column in self.get(("split",), {}).values())
        roles += ["reason"] * (column in self.get(("existing", "reasons"), ()))
        roles += ["tested"] * any(each.get("column") == column for each in self.get(("test",), ()))
        roles += ["money"] * (column in (self.get(("money", "gain")), self.get(("money", "loss"))))
        roles += ["personal"] * any(column in source_columns(each) for each in self.attributes)
        roles += ["attribute"] * any(each.get("column") == column for each in self.attributes)
        roles += [role for role, key in ROLE_LISTS.items() if column in self.get(key, ())]
        return roles[0] if roles else None

    def with_role(self, column: str, role: str | None) -> "Draft":
        """The column has that role and no other. An attribute is added with `with_attribute`."""
        draft = self
        for key in ROLE_KEYS.values():
            if draft.get(key) == column:
                draft = draft.set(key, None)
        for name, key in ROLE_LISTS.items():
            draft = draft.set(key, [each for each in draft.get(key, ()) if each != column] + [column] * (name == role))
        while indices := [index for index, each in enumerate(draft.attributes) if each.get("column") == column]:
            draft = draft.with_attribute(indices[0], without_declared(draft.attributes[indices[0]]))
        return draft.set(ROLE_KEYS[role], column) if role in ROLE_KEYS else draft


def is_estimated(attribute: dict[str, Any]) -> bool:
    return "estimate" in attribute or "probabilities" in attribute


def source_columns(attribute: dict[str, Any]) -> list[str | None]:
    return [*map(attribute.get, ("surname", "first_name", *LEVELS)), *attribute.get("probabilities", {}).values()]


def without_declared(attribute: dict[str, Any]) -> dict[str, Any] | None:
    """What is left of an attribute without its column: nothing, unless it is estimated."""
    kept = {key: value for key, value in attribute.items() if key not in ("column", "groups", "unknown")}
    return {"name": attribute_label(attribute)} | kept if is_estimated(attribute) else None


def _put(section: Any, key: Key, value: Any) -> None:
    step, empty = key[0], value is None or value in ("", [], {}, ())
    if len(key) > 1:
        inner = section[step] if isinstance(step, int) else section.get(step, {})
        _put(inner, key[1:], value)
        value, empty = inner, not inner
    if not empty:
        section[step] = value
    elif isinstance(step, int) or step in section:
        del section[step]
