"""The usual tests of other outcomes, each filled in from the headings of the file."""

import re
from typing import Any

from fairdesk.engine.audit.control_screening import names_credit_score
from fairdesk.engine.base import Translator, say
from fairdesk.engine.study.cells import MARKUP, cell_key, heading_words
from fairdesk.session.data_profile import DataProfile
from fairdesk.session.draft import Draft

USUAL_TESTS: dict[str, tuple[str, dict[str, str]]] = {
    "underwriting_exception": (r"(uw|underwriting|credit|policy) exception|derogation", {"better": "higher"}),
    "pricing_exception": (r"(pricing|price|rate) exception|concession", {"better": "higher", "among": "approved"}),
    "low_override": ("", {"better": "higher", "among": "below_cutoff"}),
    "high_override": ("", {"better": "higher", "among": "above_cutoff"}),
    "steering": (r"loan type|product|program", {"better": "lower", "among": "approved"}),
    "markup": (MARKUP, {"better": "lower", "among": "approved", "unit": "percent"}),
    "fees": (r"\bfees?\b|charges|points|frais", {"better": "lower", "among": "approved", "unit": "money"}),
    "credits": (r"lender credit", {"better": "higher", "among": "approved", "unit": "money"}),
    "line": (r"\b(line|limit|granted|plafond)\b", {"better": "higher", "among": "approved", "unit": "money"}),
    "days": (r"days to|turn ?(around)? time|delai", {"better": "lower"}),
    "forbearance": (r"forbear|deferr|modification|report d", {"better": "higher", "among": "approved"}),
    "other": ("", {"better": "higher"}),
}
"""The headings that each is looked for under, and its settings. Its name is the message `usual_test.KIND`."""

_YES = {"y", "yes", "true", "1", "o", "oui", "granted", "fha"}
_PAID, _BOUGHT = r"(contract|customer|note|sell) (rate|apr)|^apr$|taux client", r"buy (rate|apr)|taux de refinancement"
_TERM, _AMOUNT = r"\b(term|duree|months)\b", r"amount|financed|principal|montant"
_RISK = (r"\bdti\b|debt to income|endettement", r"\bc?ltv\b|loan to value", r"^(annual |monthly )?income$|^revenus?$")
_OPENED, _DEALER = r"contract|open|origina|fund|book|octroi", r"dealer|concession|apporteur"


def with_usual_test(draft: Draft, data: DataProfile, kind: str, translator: Translator) -> Draft:
    """The draft with that test. A setting is filled in only where one column alone fits it."""
    if not draft.get(("existing", "controls")) and (scores := list(filter(names_credit_score, data.names("number")))):
        controls = [*scores, *filter(None, (_fitting(data, x, "number") for x in _RISK))]
        draft = draft.set(("existing", "controls"), controls)
    if data.profile.name == "us-ecoa" and (kind == "markup" or USUAL_TESTS[kind][1].get("unit") == "money"):
        draft = draft.set(("money", "currency"), draft.get(("money", "currency"), "$"))
    if kind == "markup" and (priced := _with_markup(draft, data, translator)):
        return priced
    (heading, settings), tests = USUAL_TESTS[kind], draft.get(("test",), [])
    name = translator.render(say(f"usual_test.{kind}"))
    test: dict[str, Any] = {"name": f"{name} {len(tests) + 1}" if any(x["name"] == name for x in tests) else name}
    if kind.endswith("override"):
        test |= {"column": draft.get(("existing", "decision")), "values": draft.get(("existing", "approved"))}
    elif column := _fitting(data, heading, "number", *["text"] * ("unit" not in settings)):
        is_flag = data.summaries[column].type == "text" or data.summaries[column].distinct == 2
        test |= {"column": column, "values": [x for x, _ in data.values(column) if is_flag and cell_key(x) in _YES]}
    elif kind == "days" and all(dates := [_fitting(data, x, "date") for x in (r"deci|action", r"\bapp|demande")]):
        test["column"] = " − ".join(map(str, dates))
        draft = draft.set(("column", test["column"]), {"difference": dates})
    test |= settings | {"unit": translator.tr("days")} if kind == "days" else settings
    return draft.set(("test",), [*tests, {key: value for key, value in test.items() if value}])


def _with_markup(draft: Draft, data: DataProfile, translator: Translator) -> Draft | None:
    """A markup is the price, so that it has a restitution. None if the file does not show it."""
    markup, paid, bought = (_fitting(data, heading, "number") for heading in (MARKUP, _PAID, _BOUGHT))
    if not markup and paid and bought:
        markup = translator.tr("Markup")
        draft = draft.set(("column", markup), {"difference": [paid, bought]})
    if not markup:
        return None
    draft, dealer = draft.set(("existing", "price"), markup), _fitting(data, _DEALER, "text", "number")
    found = {("money", "amount"): _fitting(data, _AMOUNT, "number"), ("existing", "decided_by"): dealer and [dealer]}
    if paid and (data.summaries[paid].median or 1) < 0.5:
        found["existing", "price_unit"] = "fraction"
    if (term := _fitting(data, _TERM, "number")) and draft.get(("money", "amount"), found["money", "amount"]):
        found |= {("restitution", "term"): term, ("restitution", "rate"): paid}
        found["restitution", "opened"] = _fitting(data, _OPENED, "date")
    for key, value in found.items():
        draft = draft if draft.get(key) else draft.set(key, value)
    return draft


def _fitting(data: DataProfile, heading: str, *types: str) -> str | None:
    found = [name for name in data.names(*types) if heading and re.search(heading, " ".join(heading_words(name)))]
    return found[0] if len(found) == 1 else None
