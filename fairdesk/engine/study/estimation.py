"""The study's keys for an attribute that is estimated, and its groups."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field

from fairdesk.engine.study.cells import heading_words
from fairdesk.engine.study.section import OR_PERCENT, Section

RACES = ("White", "Black", "Hispanic", "Asian or Pacific Islander", "American Indian or Alaska Native", "Multiracial")
SEXES = ("women", "men")
LEVELS = ("block_group", "tract", "zip")
"""The finest first."""

_ALSO_CALLED = (
    "white|nh white|non hispanic white|white non hispanic|caucasian",
    "black|nh black|non hispanic black|black non hispanic|black or african american|african american",
    "hispanic|hisp|latino|hispanic or latino",
    "api|nh api|asian|asian or pacific islander|asian pacific islander|pacific islander|native hawaiian or other "
    "pacific islander",
    "aian|nh aian|american indian|native american|american indian or alaska native|american indian alaska native",
    "mult other|multiracial|multiple|two or more races|or more minority races",
    "women|woman|female|f",
    "men|man|male|m",
)
_GROUPS = {word: name for name, words in zip(RACES + SEXES, _ALSO_CALLED, strict=True) for word in words.split("|")}
PROBABILITY = {"p", "pr", "prob", "probability"}


class Estimation(Section):
    """How an attribute is estimated.

    With `estimate`, the columns of names and places. Or else the column of each group's `probabilities`.
    """

    estimate: Literal["race", "sex"] | None = None
    surname: str | None = None
    first_name: str | None = None
    block_group: str | None = None
    tract: str | None = None
    zip: str | None = None
    places: Path | None = None
    probabilities: dict[str, str] = {}
    shares: dict[str, Annotated[float, Field(ge=0, le=1), OR_PERCENT]] = {}
    """Each race's share of the lender's applicants, where it knows them."""

    @property
    def sources(self) -> dict[str, str]:
        """The columns that it reads, by their keys."""
        named = {key: name for key in ("surname", "first_name", *LEVELS) if (name := getattr(self, key))}
        return named | {f"probabilities.{group}": name for group, name in self.probabilities.items()}

    @property
    def estimated_groups(self) -> tuple[str, ...]:
        return {"race": RACES, "sex": SEXES, None: tuple(self.probabilities)}[self.estimate]


def census_group(text: str) -> str | None:
    """The race or sex that a cell or a heading names, such as "Black or African American" or "pr_api"."""
    return _GROUPS.get(" ".join(word for word in heading_words(text) if word not in PROBABILITY))
