"""A jurisdiction's protected characteristics and screening thresholds, kept as data in resources/profiles."""

from datetime import date
from functools import cache
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field

from fairdesk.engine.base import FairDeskError, naming, say
from fairdesk.engine.base.bundled import RESOURCES
from fairdesk.engine.study.cells import heading_words
from fairdesk.engine.study.checks import check_thresholds
from fairdesk.engine.study.parsing import parse_section, read_toml
from fairdesk.engine.study.schema import BASIS_POINTS, Metric, Positive, PriceUnit, Study
from fairdesk.engine.study.section import Names, Section

PROFILES = ("us-ecoa", "eu", "france")


class Profile(Section):
    name: str
    title: str
    dated: date
    sources: Names = ()
    thresholds: dict[Metric, Positive]
    price_basis_points: Positive | None = None
    """The threshold of both price gaps, whatever the price's unit. One in `thresholds` is in that unit, and wins."""
    threshold_basis: Literal["convention", "lender"]
    watch_ratio: Annotated[float, Field(gt=0, le=1)] | None = None
    """An impact ratio below this is worth watching, even where it is within its threshold."""
    young_age: Annotated[int, Field(gt=0)] | None = None
    """The age below which the window's first band of ages lies."""
    elder_age: Annotated[int, Field(gt=0)] | None = None
    may_estimate_race: bool = True
    characteristics: dict[str, Names]
    """The words and phrases that name each protected characteristic in a column's heading."""
    harmless: Names = ()
    """Phrases that hold such a word and mean something else."""

    @property
    def law(self) -> str:
        """Whose rules a letter of refusal follows, by its sources: `us`, `eu` or `other`."""
        cited = " ".join(self.sources)
        return "us" if "Regulation B" in cited else "eu" if "(EU)" in cited else "other"

    def thresholds_in(self, unit: PriceUnit | None) -> dict[Metric, float]:
        """With those of the price gaps, where the price is a rate in a known unit."""
        if not self.price_basis_points or not unit or not (scale := BASIS_POINTS[unit]):
            return self.thresholds
        prices: tuple[Metric, ...] = ("price_gap", "adjusted_price_gap")
        return dict.fromkeys(prices, self.price_basis_points / scale) | self.thresholds

    def characteristic(self, column_name: str) -> str | None:
        """The protected characteristic that a column's heading names in whole words, if any."""
        words = heading_words(column_name)
        harmless = {place for phrase in self.harmless for run in _runs(phrase, words) for place in run}
        found = [
            (len(run), name)
            for name, phrases in self.characteristics.items()
            for phrase in phrases
            for run in _runs(phrase, words)
            if harmless.isdisjoint(run)
        ]
        # The longest phrase decides: "country of birth" is an origin, although "birth" alone tells an age.
        return max(found, key=lambda each: each[0])[1] if found else None


def thresholds_of(study: Study, profile: Profile, unit: PriceUnit | None, own: bool = True) -> dict[Metric, float]:
    """The study's thresholds over the profile's. The profile's denial ratio is for the lender's `own` decisions."""
    defaults = {metric: x for metric, x in profile.thresholds_in(unit).items() if own or metric != "denial_ratio"}
    return defaults | study.thresholds


def check_lawful(study: Study, profile: Profile) -> None:
    for place, attribute in enumerate(study.attribute):
        if attribute.estimate == "race" and not profile.may_estimate_race:
            raise FairDeskError(say("estimate.unlawful", profile=profile.name), f"attribute.{place}.estimate")


def load_profile(name: str) -> Profile:
    """A bundled profile by its name, or the user's own copy by a path that ends in .toml."""
    if name in PROFILES:
        file = RESOURCES / "profiles" / f"{name}.toml"
    elif name.endswith(".toml"):
        file = Path(name)
    else:
        raise FairDeskError(say("profile.unknown", name=name, known=PROFILES), "profile")
    try:
        with naming(file.name):
            # Named after its file, so that an edited copy never passes for the bundled profile.
            profile = parse_section(Profile, {"name": file.stem} | read_toml(file))
            check_thresholds(profile.thresholds)
    except FairDeskError as error:
        raise FairDeskError(error.message, "profile") from error
    return profile


_phrase_words = cache(heading_words)


def _runs(phrase: str, words: list[str]) -> list[range]:
    """Where consecutive words spell the phrase, however it is spaced: `birth date` is also BIRTHDATE."""
    parts = _phrase_words(phrase)
    if "".join(parts) not in "".join(words):
        return []
    return [
        range(start, stop)
        for start in range(len(words))
        for stop in range(start + 1, min(start + len(parts), len(words)) + 1)
        if "".join(words[start:stop]) == "".join(parts)
    ]
