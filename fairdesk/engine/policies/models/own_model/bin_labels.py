"""What a bin's label says: an interval, a list of values, or the blanks."""

import re
from collections.abc import Container
from typing import NamedTuple

from fairdesk.engine.study.cells import cell_key

MISSING = r"missing(?: values?| data)?|blanks?|empty|null|n/?a|nan|no value|manquante?s?|vides?|non renseignée?s?"
OTHER = r"(?:(?:all|any|every(?:thing)?|anything) )?(?:others?|else)(?: values?)?|otherwise|rest|(?:tous les )?autres?"
_AND = r"\s*(?:%,%|[,;|/&+]|\bor\b|\band\b|\bou\b|\bet\b)\s*"
_WITH_MISSING = re.compile(rf"^(?:{MISSING}){_AND}|{_AND}(?:{MISSING})$", re.IGNORECASE)
_SEPARATORS = (r"%,%", r"(?<!\\)\|", r"\n", ";", ",", "/", r",|\s(?:or|and|ou|et|&|\+)\s")
_NUMBER = r"[-+]?[$€£]?\s?[-+]?(?:\d[\d.,']*(?: \d{3}(?!\d)[\d.,]*)*(?<![.,])|\.\d+)(?:e[-+]?\d+)?\s?(?:[$€£%]|k\b)?"
_NO_LIMIT = r"[-+]?(?:inf(?:inity)?|∞)|low|high|min|max"
_EDGE = rf"({_NUMBER}|{_NO_LIMIT})"
_UNITS = re.compile(r"(?<![a-z])(?:years?|yrs?|months?|mos?|days?|times?|ans?|mois|jours?|fois|usd|eur|old)\b")
_BEFORE = {
    "<=": r"<=|=<|up to(?: and including)?|at most|no more than|jusqu'à|au plus",
    "<": r"<|under|below|(?:less|fewer|lower) than|moins de|inférieure? à",
    ">=": r">=|=>|at least|from|à partir de|au moins|dès",
    ">": r">|over|above|(?:more|greater|higher) than|plus de|supérieure? à",
}
_AFTER = {
    "<=": r"(?:or|and|&|ou|et) (?:less|fewer|under|below|lower|moins)",
    ">=": r"\+|(?:or|and|&|ou|et) (?:more|over|above|up|higher|greater|plus|\+)",
}


class End(NamedTuple):
    """An edge as it is written, and whether the bin includes it. None where the label does not say."""

    text: str
    included: bool | None


Interval = tuple[End | None, End | None]


def without_missing(label: str) -> tuple[str, bool]:
    """The label without a part such as "or missing", and whether it had one."""
    rest, count = _WITH_MISSING.subn("", label)
    return rest, bool(count)


def interval_of(label: str, name: str) -> Interval | None:
    """As OptBinning, R, SAS, pandas and people write one. `name` is the input's, which the label may repeat."""
    text = " ".join(_UNITS.sub("", cell_key(label).replace("≤", "<=").replace("≥", ">=")).split())
    variable = rf"(?:x|value|{re.escape(cell_key(name))})"
    if found := re.fullmatch(r"([\[(\]])(.*)([\])\[])", text):
        parts = next((x for sign in (";", ", ", ",", " - ", "..") if len(x := found[2].split(sign)) == 2), ())
        if parts and all(re.fullmatch(rf"{_EDGE}|", each.strip()) for each in parts):
            return _end(parts[0], found[1] == "["), _end(parts[1], found[3] == "]")
    if found := re.fullmatch(rf"{_EDGE} ?(<=?) ?{variable} ?(?:(<=?) ?{_EDGE})?", text):
        return _end(found[1], found[2] == "<="), _end(found[4] or "", found[3] == "<=")
    if found := re.fullmatch(
        rf"(?:between |entre |de )?{_EDGE} ?(<?)(?:-|to|à|\.\.+|and|et|thru) ?(<?) ?{_EDGE}", text
    ):
        low, high = _end(found[1], None), _end(found[4], None)
        # In SAS, 660 -< 700 has 660 and not 700. An edge beside no limit, as in LOW - 660, is included.
        is_plain = None if low and high and not (found[2] or found[3]) else True
        return _end(found[1], False if found[2] else is_plain), _end(found[4], False if found[3] else is_plain)
    text = re.sub(rf"\b{variable} ?(?=[<>=])", "", text)
    for sign, words in _BEFORE.items():
        if found := re.fullmatch(rf"(?:{words}) ?{_EDGE}()|{_EDGE} ?(?:{_AFTER.get(sign, '(?!)')})", text):
            end = _end(found[1] or found[3], "=" in sign)
            return (None, end) if "<" in sign else (end, None)
    for first, second in ((x, y) for x in (">=", ">", "") for y in ("<=", "<", "")):
        low_part = rf"(?:{_BEFORE[first]}|de(?= .* moins)) ?" if first else ""
        high_part = rf"(?:{_BEFORE[second]}) ?" if second else ""
        joint = r" ?(?:and|but|to|à|et|&|,|-| ) ?"
        if (first or second) and (found := re.fullmatch(rf"{low_part}{_EDGE}{joint}{high_part}{_EDGE}", text)):
            return _end(found[1], first != ">"), _end(found[2], second != "<" if second or first == ">" else None)
    return (None, None) if text in ("any number", "any", "all") else None


def _end(text: str, included: bool | None) -> End | None:
    return None if re.fullmatch(rf"{_NO_LIMIT}|", text.strip()) else End(text.strip(), included)


def numbers_of_label(label: str) -> list[str]:
    """The numbers of a label such as `-9`, `1 or 2`, `-9%,%-8` or `No file (-9)`. Nothing if it is anything else."""
    text = _UNITS.sub("", label.casefold().replace("−", "-")).strip(" =[]")
    if explained := re.fullmatch(r"[^\d]*[(=:] ?([-\d., ]+)\)?|([-\d.]+) ?[(=:][^\d]+", text):
        text = explained[1] or explained[2]
    parts = [each.strip() for each in re.split(r"%,%|[|;/]|, |,(?=-)| or | and | ou | et ", text)]
    return parts if all(re.fullmatch(_NUMBER, each) for each in parts) else []


def values_of(label: str, known: Container[str]) -> list[str]:
    """The categories that a label lists. Of the ways to cut it, that which gives the most `known` keys is taken."""
    if cell_key(label) in known:
        return [label]
    # NumPy, pandas and Arrow each print an array in their own way.
    if array := re.fullmatch(r"(?:<\w+>\s*)?\[(.*?)\](?:\s+(?:Length|Categories)\b.*)?", label, re.DOTALL):
        quoted = re.findall(r"""(?:^|[,\s])\s*(['"])(.*?)\1(?=\s*$|,?\s+['"]|,['"])""", array[1], re.DOTALL)
        return [text for _, text in quoted] or array[1].replace(",", " ").split()
    ways = [[x.strip().replace("\\|", "|") for x in re.split(each, label) if x.strip()] for each in _SEPARATORS]
    best = max(ways, key=lambda parts: sum(cell_key(each) in known for each in parts))
    return best if any(cell_key(each) in known for each in best) or "%,%" in label else ways[1]
