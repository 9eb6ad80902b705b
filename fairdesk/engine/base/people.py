"""The usual groups, which a sentence names as people: "Black applicants", "women", "applicants under 35"."""

import re

_RACE = "black|african american|white|asian|hispanic|latino|pacific islander|american indian|alaska native"
_AGE = r"(?P<age>\d\d)( ans)?"
_USUAL = {
    "race|ethnicity|origine( ethnique)?": {"race": rf"((non-|not |native hawaiian or other )?({_RACE})( or | |$))+"},
    "sexe?|gender|genre": {"women": "wom[ae]n|female|femmes?", "men": "m[ae]n|male|hommes?"},
    "[aâ]ge": {
        "under": rf"(under |moins de |< ?){_AGE}",
        "over": rf"(over |plus de |> ?){_AGE}",
        "up_to": rf"{_AGE} (or|and|ou|et) (under|younger|moins)",
        "from": rf"{_AGE}(\+| (or|and|ou|et) (over|older|plus))",
        "between": rf"{_AGE}( to | à |-)(?P<last>\d\d)( ans)?",
    },
}


def usual_group(attribute: str, group: str) -> tuple[str, dict[str, str]]:
    """The wording's key and values. Both names must be usual in whole: "under 35" may be an income, and "M" a woman."""
    for names, groups in _USUAL.items():
        if re.fullmatch(rf"(applicant[ _]|derived_)?({names})([ _](group|band))?", attribute, re.IGNORECASE):
            for key, pattern in groups.items():
                if found := re.fullmatch(pattern, group, re.IGNORECASE):
                    return f"people.{key}", found.groupdict()
    return "people.other", {}
