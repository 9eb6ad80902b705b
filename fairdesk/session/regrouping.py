"""An attribute's settings after the user has renamed or merged its groups. The reference follows its group."""

from typing import Any

from fairdesk.engine.base import Translator
from fairdesk.engine.study.cells import REST, UNKNOWN, cell_key
from fairdesk.session.data_profile import DataProfile
from fairdesk.session.draft import Draft

Settings = dict[str, Any]


def renamed(attribute: Settings, bands: dict[str, tuple[str, str | None]]) -> Settings:
    """`bands` gives each group's new name and, unless it keeps the one it has, its new rule."""
    groups = {name: attribute["groups"][old] if rule is None else rule for old, (name, rule) in bands.items()}
    reference = bands.get(str(attribute.get("reference")))
    return attribute | {"groups": groups, "reference": reference and reference[0]}


def in_language(draft: Draft, data_profile: DataProfile, old: Translator, new: Translator) -> Draft:
    """The bands that still have the names proposed in the `old` language get those of the `new`.

    Nothing is renamed once a repair or an intersection names a group.
    """
    if draft.get(("repair", "groups")) or any("cross" in each and "reference" in each for each in draft.attributes):
        return draft
    for index, attribute in enumerate(draft.attributes):
        column, groups = attribute.get("column", ""), attribute.get("groups", {})
        edges = data_profile.edges(column, groups) if data_profile.can_be_banded(column) else []
        if edges and groups == data_profile.bands(column, edges, old):
            draft = draft.with_attribute(index, data_profile.banded(attribute, edges, new))
    return draft


def regrouped(attribute: Settings, values: list[tuple[str, int, str]], moves: dict[str, str]) -> Settings:
    """`values` are as in GroupPreview, and `moves` gives each one's new group.

    A value too rare to be listed stays where the settings put it.
    """
    if all(moves[value] == group for value, _, group in values):
        return attribute
    listed, before = set(map(cell_key, moves)), attribute.get("groups", {}) | {UNKNOWN: attribute.get("unknown", [])}
    groups: dict[str, Any] = {}
    for value, target in moves.items():
        groups.setdefault(target, []).append(value)
    for name, rule in before.items():
        if rule == REST:
            groups[name] = REST
        elif unlisted := [value for value in rule if cell_key(value) not in listed]:
            groups.setdefault(name, []).extend(unlisted)
    targets = (moves[value] for value, _, group in values if group == str(attribute.get("reference")))
    reference = next((each for each in targets if each != UNKNOWN), None)
    return attribute | {"unknown": groups.pop(UNKNOWN, []), "groups": groups, "reference": reference}
