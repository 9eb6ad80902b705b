"""How the cells and headings of a file are compared, shown and selected."""

import math
import re
import unicodedata
from dataclasses import dataclass

from fairdesk.engine.base import FairDeskError, say

Cell = bool | int | float | str
Selector = str | tuple[Cell, ...]
"""Text is a rule; a tuple holds cell values."""

REST = "*"
UNKNOWN = "unknown"

# Word processors and spreadsheets replace these as people type.
_AS_TYPED = str.maketrans("‘’“”–—‑−", "''\"\"----")
# Control characters that are no white space, soft hyphens, zero-width and direction marks, fillers and selectors.
_INVISIBLE = re.compile(
    r"[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200b-\u200f"
    r"\u202a-\u202e\u2060-\u206f\u2800\u3164\ufe00-\ufe0f\ufeff\uffa0\ufff9-\ufffb\U000e0000-\U000e0fff]"
)
_PLAIN_NUMBER = re.compile(r"([+-]?)(0|[1-9]\d*)(?:\.(\d*))?")
# A comma before exactly three digits may be a thousands separator, so it is not taken for a decimal mark.
_NUMBER = r"[+-]?(?:\d+(?:\.\d*|,(?!\d{3}(?!\d))\d+)?|\.\d+)(?:e[+-]?\d+)?"
_RANGE = re.compile(rf"({_NUMBER})\s*(?:-|–|\.\.|to)\s*({_NUMBER})")
_BOUND = rf"(<=|>=|<|>|=|)\s*({_NUMBER})"
_BOUNDS = re.compile(rf"{_BOUND}(?:\s*(?=[<>]){_BOUND})?")


def cell_text(value: Cell) -> str:
    """A value as it is shown: 1.0 is `1`."""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return str(value).strip()


def visible(text: str) -> str:
    return _INVISIBLE.sub("", text).strip()


def cell_key(value: Cell) -> str:
    """A normalised form for comparing values. Leading zeros count, as in a postcode."""
    text = " ".join(unicodedata.normalize("NFC", visible(cell_text(value))).translate(_AS_TYPED).casefold().split())
    if number := _PLAIN_NUMBER.fullmatch(text):
        sign, whole, fraction = number.groups()
        return f"{sign.lstrip('+')}{whole}.{(fraction or '').rstrip('0')}".rstrip(".")
    return text


def reading_order(value: str) -> tuple[float, int, str]:
    """Sorts words by the alphabet, after bands such as `<25`, `25-34` and `>74` by their first number."""
    found = re.match(r"([<>]?)=?\s*(\d+)", key := cell_key(value))
    return (int(found[2]), ("<", "", ">").index(found[1]), key) if found and len(found[2]) < 16 else (math.inf, 0, key)


@dataclass(frozen=True)
class Band:
    """The numbers from `low` to `high`, both included. An open end is the next float inside it, so edges are exact."""

    low: float = -math.inf
    high: float = math.inf

    def overlaps(self, other: "Band") -> bool:
        return max(self.low, other.low) <= min(self.high, other.high)


def parse_band(rule: str, setting: str | None = None) -> Band:
    text = rule.strip().casefold().replace("≤", "<=").replace("≥", ">=").replace("−", "-")
    if closed := _RANGE.fullmatch(text):
        bounds = [(">=", closed[1]), ("<=", closed[2])]
    elif sides := _BOUNDS.fullmatch(text):
        bounds = [(sides[1], sides[2]), *([(sides[3], sides[4])] if sides[4] else [])]
    else:
        raise FairDeskError(say("study.rule", rule=rule), setting)
    low, high = -math.inf, math.inf
    for sign, digits in bounds:
        edge = float(digits.replace(",", "."))
        if not sign.startswith("<"):
            low = max(low, math.nextafter(edge, math.inf) if sign == ">" else edge)
        if not sign.startswith(">"):
            high = min(high, math.nextafter(edge, -math.inf) if sign == "<" else edge)
    if low > high:
        raise FairDeskError(say("study.empty_rule", rule=rule), setting)
    return Band(low, high)


MARKUP = r"mark ?up|dealer (reserve|participation)|\bmarge\b"
"""The `heading_words` of a dealer's markup."""


def heading_words(heading: str) -> list[str]:
    """A heading cut at punctuation, digits and camelCase, in lower case and without accents."""
    plain = "".join(sign for sign in unicodedata.normalize("NFKD", heading) if not unicodedata.combining(sign))
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", " ", plain)
    return re.findall(r"[^\W\d_]+", spaced.casefold())
