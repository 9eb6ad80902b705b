"""The columns whose headings say that they hold names, places or probabilities, and the estimate that they allow."""

from collections.abc import Iterable
from typing import Any

from fairdesk.engine.study.cells import heading_words
from fairdesk.engine.study.estimation import LEVELS, PROBABILITY, RACES, census_group
from fairdesk.engine.study.profile import Profile

_HEADINGS = {
    "surname": "surname lastname lname lastnm namelast familyname",
    "first_name": "firstname fname firstnm namefirst givenname forename",
    "block_group": "blockgroup blkgrp censusblockgroup cbg",
    "tract": "tract censustract",
    "zip": "zip zipcode zcta postalcode postcode",
    "name": "fullname borrowername applicantname customername clientname membername",
    "other": "middlename maidenname address addr street city town email geoid latitude longitude bisg bifsg",
}
_APPLICANT = {"applicant", "borrower", "borr", "buyer", "customer", "cust", "client", "member", "holder"}
_NO_ADDRESS = {"years", "months", "time", "since", "changes", "count", "income", "pct", "percent", "population"}


def probability_of(heading: str) -> str | None:
    """The race or sex whose probability a heading names."""
    return None if PROBABILITY.isdisjoint(heading_words(heading)) else census_group(heading)


def heading_kind(heading: str) -> str | None:
    """The key of `Estimation` that a column would serve, "name" for a full name, or "other" for the like."""
    words = heading_words(heading)
    runs = {"".join(words[start:end]) for start in range(len(words)) for end in range(start + 1, len(words) + 1)}
    if (rest := [word for word in words if word not in _APPLICANT]) in (["name"], ["last"], ["first"]):
        return {"last": "surname", "first": "first_name"}.get(rest[0], "name")
    if _NO_ADDRESS.intersection(words):
        return None
    kinds = (kind for kind, known in _HEADINGS.items() if runs.intersection(known.split()))
    return next(kinds, "other" if probability_of(heading) else None)


def suggested_sources(headings: Iterable[str], of_names: Iterable[str] = ()) -> dict[str, str]:
    """The first column for each key. A column of full names serves for both names, where it has to.

    `of_names` are known to hold names, and are asked for only if no heading says so.
    """
    found: dict[str, str] = {}
    for heading in headings:
        if kind := heading_kind(heading):
            found.setdefault(kind, heading)
    if found.keys().isdisjoint(("name", "surname")) and (other := next(iter(of_names), None)):
        found["name"] = other
    if "name" in found:
        found = {"surname": found["name"], **({} if "surname" in found else {"first_name": found["name"]})} | found
    return {key: found[key] for key in ("surname", "first_name", *LEVELS) if key in found}


def suggested_probabilities(headings: Iterable[str]) -> dict[str, str]:
    found = {probability_of(heading): heading for heading in headings}
    return {group: found[group] for group in RACES if group in found}


def names_applicant(heading: str) -> bool:
    return not _APPLICANT.isdisjoint(heading_words(heading))


def names_race(heading: str) -> bool:
    return not heading_kind(heading) and not {"race", "ethnicity"}.isdisjoint(heading_words(heading))


def offered_estimate(headings: Iterable[str], profile: Profile, of_names: Iterable[str] = ()) -> dict[str, Any] | None:
    """An estimated race, for a file with names and addresses, or probabilities, and no column of race."""
    headings = list(headings)
    if not profile.may_estimate_race or any(map(names_race, headings)):
        return None
    has_address = any(heading_kind(heading) in (*LEVELS, "other") for heading in headings)
    if has_address and "surname" in (sources := suggested_sources(headings, of_names)):
        return {"name": "race", "estimate": "race", **sources, "reference": RACES[0]}
    given = suggested_probabilities(headings)
    return {"name": "race", "probabilities": given} if len(given) > 1 else None


def level_named(heading: str) -> str | None:
    return kind if (kind := heading_kind(heading)) in LEVELS else None
