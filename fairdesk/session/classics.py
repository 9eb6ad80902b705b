"""The two classic studies, as settings: the two sweeps against equal opportunity, and equalised odds."""

from fairdesk.session.draft import Draft

SAMPLES, PAGES = {"sweeps": "credit-cards", "odds": "adult"}, {"sweeps": "tradeoff", "odds": "roc"}
_REPAIRS: dict[str, dict[str, object]] = {
    "sweeps": {"criterion": "equal_opportunity", "methods": ["cost_sweep", "fairness_sweep"], "cost_sweep": None},
    "odds": {"criterion": "equalized_odds", "methods": ["flip", "group_cutoffs"], "limits": [0.05, 0.02, 0.0]},
}


def as_classic(draft: Draft, study: str, attribute: str = "") -> Draft:
    """By the repair's attribute, or else the one given, or the first. The sweeps compare the two outer bands."""
    wanted = (draft.get(("repair", "attribute")), attribute, *draft.labels)
    if not study or not (name := next((each for each in wanted if each in draft.labels), None)):
        return draft
    draft, groups = draft.repairing(name), draft.attributes[draft.labels.index(name)].get("groups", {})
    bands = [group for group, rule in groups.items() if isinstance(rule, str)]
    outer = [bands[0], bands[-1]] if study == "sweeps" and len(bands) == len(groups) > 2 else None
    for key, value in ({"groups": draft.get(("repair", "groups"), outer), "limits": None} | _REPAIRS[study]).items():
        draft = draft.set(("repair", key), value)
    return draft
