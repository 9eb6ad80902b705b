"""The two classic studies, as settings: the two sweeps against equal opportunity, and equalised odds."""

from typing import NamedTuple

from fairdesk.session.draft import Draft


class Classic(NamedTuple):
    """Its `sample`, the `page` that shows it, and its settings under `[repair]`."""

    sample: str
    page: str
    criterion: str
    methods: list[str]
    limits: list[float]

    def applied(self, draft: Draft, attribute: str = "") -> Draft:
        """By the repair's attribute, or else the one given, or the first. The sweeps compare the two outer bands."""
        wanted = (draft.get(("repair", "attribute")), attribute, *draft.labels)
        if not (name := next((each for each in wanted if each in draft.labels), None)):
            return draft
        draft, groups = draft.repairing(name), draft.attributes[draft.labels.index(name)].get("groups", {})
        bands = [group for group, rule in groups.items() if isinstance(rule, str)]
        if "fairness_sweep" in self.methods and len(bands) == len(groups) > 2 and not draft.get(("repair", "groups")):
            draft = draft.set(("repair", "groups"), [bands[0], bands[-1]])
        for key in ("criterion", "methods", "limits"):
            draft = draft.set(("repair", key), getattr(self, key))
        return draft.set(("repair", "cost_sweep"), None)


CLASSICS = {
    "sweeps": Classic(
        "credit-cards", "tradeoff", "equal_opportunity", ["cost_sweep", "fairness_sweep"], [0.1, 0.05, 0.02]
    ),
    "odds": Classic("adult", "roc", "equalized_odds", ["flip", "group_cutoffs"], [0.05, 0.02, 0.0]),
}
