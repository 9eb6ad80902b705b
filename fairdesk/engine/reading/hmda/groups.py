"""An application's race, ethnicity and sex, from the codes of both applicants, by the CFPB's rules for public files."""

from collections.abc import Mapping

import numpy as np

from fairdesk.engine.reading.hmda.fields import Cells
from fairdesk.engine.reading.table import Flags

Fields = Mapping[str, Cells]

JOINT, FREE_TEXT = "Joint", "Free Form Text Only"
NO_RACE, NO_ETHNICITY, NO_SEX = "Race Not Available", "Ethnicity Not Available", "Sex Not Available"
WHITE, HISPANIC, NOT_HISPANIC, MALE = "White", "Hispanic or Latino", "Not Hispanic or Latino", "Male"
NON_HISPANIC_WHITE, OTHER_WHITE, OTHER_NON_HISPANIC = "Non-Hispanic White", "Other White", "Other non-Hispanic"
_MINORITIES = {
    "American Indian or Alaska Native": (1,),
    "Asian": (2, *range(21, 28)),
    "Black or African American": (3,),
    "Native Hawaiian or Other Pacific Islander": (4, *range(41, 45)),
}
_HISPANIC = (1, *range(11, 15))


def derived_race(fields: Fields) -> Cells:
    """Each application's race. White and one other counts as the other; two minority applicants, as the first's."""
    own = {race: _chose(fields, "applicant_race", codes) for race, codes in _MINORITIES.items()}
    count, white = np.sum(list(own.values()), axis=0), _chose(fields, "applicant_race", (5,))
    other_minority = _chose(fields, "co_applicant_race", tuple(code for each in _MINORITIES.values() for code in each))
    # A co-applicant with no code wrote in a tribe, or an Asian or Pacific race.
    if {"co_applicant_race_1", "co_applicant_sex"} <= fields.keys():
        other_minority |= fields["co_applicant_race_1"].among([""]) & ~fields["co_applicant_sex"].among(["", 5])
    cases = {
        FREE_TEXT: fields["applicant_race_1"].among([""]),
        NO_RACE: fields["applicant_race_1"].among([6, 7]),
        JOINT: np.where(count > 0, _chose(fields, "co_applicant_race", (5,)), white & other_minority),
        "2 or more minority races": count > 1,
    }
    return Cells.chosen(cases | own | {WHITE: white}, NO_RACE)


def derived_ethnicity(fields: Fields) -> Cells:
    hispanic, other_hispanic = (_chose(fields, f"{who}_ethnicity", _HISPANIC) for who in ("applicant", "co_applicant"))
    not_hispanic, other_not = (_chose(fields, f"{who}_ethnicity", (2,)) for who in ("applicant", "co_applicant"))
    cases = {
        FREE_TEXT: fields["applicant_ethnicity_1"].among([""]),
        NO_ETHNICITY: fields["applicant_ethnicity_1"].among([3, 4]),
        JOINT: (hispanic & (not_hispanic | other_not)) | (not_hispanic & other_hispanic),
        HISPANIC: hispanic,
        NOT_HISPANIC: not_hispanic,
    }
    return Cells.chosen(cases, NO_ETHNICITY)


def derived_sex(fields: Fields) -> Cells:
    own = fields["applicant_sex"]
    other = fields.get("co_applicant_sex") or own.changed(lambda _: "")
    male, female = own.among([1]), own.among([2])
    joint = own.among([6]) | (male & other.among([2, 6])) | (female & other.among([1, 6]))
    return Cells.chosen({JOINT: joint, MALE: male, "Female": female}, NO_SEX)


DERIVED = {
    "derived_race": (derived_race, "applicant_race_1"),
    "derived_ethnicity": (derived_ethnicity, "applicant_ethnicity_1"),
    "derived_sex": (derived_sex, "applicant_sex"),
}
"""How each group is derived, and the field that it cannot do without."""


def with_one_reference(race: Cells, ethnicity: Cells) -> dict[str, Cells]:
    """Race and ethnicity with the non-Hispanic White applicants apart, as examiners compare them."""
    white, not_hispanic = race.among([WHITE]), ethnicity.among([NOT_HISPANIC])
    reference = {NON_HISPANIC_WHITE: white & not_hispanic}
    return {
        "race_group": Cells.chosen(reference | {OTHER_WHITE: white}, race),
        "ethnicity_group": Cells.chosen(reference | {OTHER_NON_HISPANIC: not_hispanic}, ethnicity),
    }


def _chose(fields: Fields, question: str, codes: tuple[int, ...]) -> Flags:
    """A mask of the rows where any of a person's five answers is among `codes`."""
    answers = (fields.get(f"{question}_{number}") for number in range(1, 6))
    nobody = np.zeros(len(fields["action_taken"].places), bool)
    return np.asarray(np.any([nobody, *(each.among(codes) for each in answers if each)], axis=0))
