"""Values of an attribute that are no group of their own: words for "not known", and misspellings of another value."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import takewhile

from babel import Locale

from fairdesk.engine.study.cells import cell_key

# A misspelling has at most this share of the rows of the value that it stands for.
RARE = 0.1

_SUBJECT = (
    r"(?:information|info|data|value|answer|response|race|ethnicity|sex|gender|age|status|religion|nationality"
    r"|donnees?|valeur|reponse|sexe|genre|origine|nationalite|situation|applicant|customer|client)"
)
_ENGLISH = (
    r"(?:not ?|un ?|non ?)(?:known|available|applicable|provided|given|stated|specified|reported|disclosed|declared"
    r"|recorded|collected|answered|asked|determined|defined|identified|indicated|supplied|furnished|obtained|listed"
    r"|entered|selected|captured|on file|set|sure)"
    r"|missing|blank|empty|null|nan|n a|xna|unk|unkn|unkown|unknow|tbd|withheld|indeterminate|free form text only"
    r"|no (?:answer|response|reply|data|info|information|value)|non ?response|(?:do not|don t|dont) know"
    r"|not (?:yet known|avail|self identified)|opt(?:ed)? out|none (?:given|provided)"
    r"|(?:unable to|cannot be|could not be) determined?|no (?:answer|response) (?:given|provided)"
    r"|(?:wish(?:es)? not|not willing|unwilling) to .+"
    r"|(?:declined?|declines|refused?|refuses|refusal)(?: to .+)?"
    r"|(?:i )?(?:(?:prefers?|preferred|chooses?|chose|(?:would |d )?rather) not|(?:do|does|did) not (?:wish|want)) .+"
    r"|(?:did not|didn t) (?:answer|say|provide|disclose|respond|report|specify|state)"
)
_FRENCH = (
    r"(?:non|pas) ?(?:renseigne|communique|precise|declare|specifie|indique|connu|fourni|defini|determine"
    r"|dispo|disponible|applicable|repondu|saisi|collecte|concerne)(?: ?e)?s?"
    r"|(?:inconnu|indetermine|indefini|indisponible|manquant|refuse)(?: ?e)?s?|vide|nsp|nspp|n [cdr]|s o|sans objet"
    r"|(?:sans|pas de?|aucune|non) (?:reponse|info|information|donnee)s?|refus(?:e? de .+)?|a renseigner"
    r"|(?:je )?(?:ne (?:sai[st]|se prononce) pas|(?:ne (?:souhaite|veu[xt]|desire) pas|prefere ne pas) .+)"
)
# German, Dutch, Spanish, Portuguese and Italian.
_OTHERS = (
    r"unbekannt|keine angaben?|k a|ohne angabe|nicht (?:angegeben|bekannt)|onbekend|niet (?:opgegeven|bekend)"
    r"|(?:desconocid|desconhecid|sconosciut)[oa]|no consta|ns nc|(?:sin|sem) (?:datos?|dados|informacion|informacao)"
    r"|(?:no|nao) (?:(?:informad|especificad|declarad)[oa]|disponible|disponivel)|(?:prefiero no|prefiro nao) .+"
    r"|non (?:(?:specificat|dichiarat|indicat)[oa]|disponibile)"
)
# A code may come first or last, as in "7 - Not applicable". So may a subject, as in "Unknown race". The circumstances
# come last, as in HMDA's "by applicant in mail".
_CODE = r"(?:\d+|[a-z])"
_NOT_KNOWN = re.compile(
    rf"(?:{_CODE} )?(?:{_SUBJECT} )*(?:{_ENGLISH}|{_FRENCH}|{_OTHERS})(?: {_SUBJECT})*(?: {_CODE}| (?:by|par) .+)?"
)
_INITIALS = ("na", "nc", "nd", "nr", "ns", "dk")


def _words(value: str) -> str:
    """Without accents, letter case or punctuation."""
    bare = "".join(each for each in unicodedata.normalize("NFKD", cell_key(value)) if not unicodedata.combining(each))
    return " ".join(re.findall(r"[^\W_]+", bare))


def words_for_unknown(values: Iterable[str]) -> list[str]:
    """Those of a column's values that say "not known". "None" and "other" are answers."""
    words = {value: _words(value) for value in values}
    # Among other codes of two letters, NA may be Native American or Namibia.
    coded = sum(len(each) == 2 and each.isalpha() and each not in _INITIALS for each in words.values() if each != "no")
    letters = [each for each in words.values() if len(each) == 1]

    def is_unknown(value: str) -> bool:
        if not words[value]:
            return not cell_key(value).strip("?-._/ ")
        if words[value] in _INITIALS:
            return not coded
        if words[value] == "u":  # Among marital statuses it is "unmarried".
            return {"f", "m"} <= set(words.values()) and all(each in "fmnoux" for each in letters)
        parts = [_words(part) for part in re.split(r"/|,| or | ou ", cell_key(value))]
        # "Not provided (online)" and "PreferNotToSay".
        wholes = (words[value], _words(value.partition("(")[0]), _words(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", value)))
        return any(map(_NOT_KNOWN.fullmatch, wholes)) or all(map(_NOT_KNOWN.fullmatch, parts))

    return list(filter(is_unknown, words))


def near_twins(counts: list[tuple[str, int]]) -> Iterator[tuple[str, str]]:
    """Each value that looks like a misspelling or an initial, with the commoner value that it would stand for."""
    ranked = [(value, rows, _words(value)) for value, rows in sorted(counts, key=lambda pair: -pair[1])]
    ranked = [each for each in ranked if each[2]]
    initials = {(words[0], words) for *_, words in ranked if len(words) > 2 and words.isalpha()}
    for place, (value, rows, words) in enumerate(ranked):
        for other, other_rows, other_words in ranked[:place]:
            if _signs(value) == _signs(other) and (
                words.replace(" ", "") == other_words.replace(" ", "")
                or initials & {(words, other_words), (other_words, words)}
                or (rows <= RARE * other_rows and _is_typo(words, other_words) and not {words, other_words} <= _names())
            ):
                yield value, other
                break


@cache
def _names() -> frozenset[str]:
    """Names that are no misspelling of each other, such as Iran and Iraq. AIAN is American Indian or Alaska Native."""
    countries = (name for language in ("en", "fr") for name in Locale(language).territories.values())
    return frozenset({"aian", "asian", *map(_words, countries)})


def _signs(value: str) -> list[str]:
    """What tells bands and grades apart, such as `<25` from `25` and `A+` from `A-`."""
    return re.findall(r"\d+|[<>=≤≥+]|^-|-$", cell_key(value))


def _is_typo(first: str, second: str) -> bool:
    """One letter of one word is added, dropped, changed, or swapped with the next. Short words are codes."""
    if len(first.split()) != len(second.split()):
        return False
    differing = [pair for pair in zip(first.split(), second.split(), strict=True) if pair[0] != pair[1]]
    if len(differing) != 1 or len(differing[0][1]) < 3 or differing[0][1].strip("ivx") == "":
        return False
    same = len(list(takewhile(bool, map(str.__eq__, *differing[0]))))
    one, other = (word[same:] for word in differing[0])
    swapped = one[1::-1] + one[2:] == other
    return swapped or one[1:] == other or one == other[1:] or (one[1:] == other[1:] and same > 0)
