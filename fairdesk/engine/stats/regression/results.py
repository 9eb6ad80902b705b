"""What a regression found. None of it is an applicant's row."""

from dataclasses import dataclass
from typing import Literal

from fairdesk.engine.base import Message, say
from fairdesk.engine.stats.intervals import Estimate

Kind = Literal["intercept", "group", "number", "level", "rare", "pooled", "missing"]
Method = Literal["logit", "firth", "linear"]


@dataclass(frozen=True)
class Label:
    """A term. `level` is the group, the category or the band, or a number in place of a `rare` category."""

    kind: Kind
    control: str | None = None
    level: str | None = None

    @property
    def name(self) -> str:
        """The term's name in the result table, which is the same in every language."""
        level = {"pooled": "(other)", "rare": "(rare)", "missing": "(missing)"}.get(self.kind, self.level)
        return ": ".join(part for part in (self.control, level) if part is not None) or "intercept"

    @property
    def title(self) -> Message | str:
        if self.kind in ("intercept", "rare", "pooled", "missing"):
            return say(f"regression.term.{self.kind}", control=self.control)
        if self.kind == "group":
            return say("regression.term.group", group=self.level)
        return say(f"regression.term.{self.kind}", control=self.control, level=self.level)


@dataclass(frozen=True)
class Coefficient:
    """One term's figures.

    `effect` is the average marginal effect on the chance of denial, or on the price. A group's has an interval. The
    `reason` of an estimate says why it is absent, or what to know about it. `note` says what the term stands for.
    """

    label: Label
    estimate: Estimate
    error: float | None = None
    odds_ratio: Estimate = Estimate()  # noqa: RUF009
    effect: Estimate = Estimate()  # noqa: RUF009
    note: Message | None = None

    @property
    def group(self) -> str | None:
        return self.label.level if self.label.kind == "group" else None


@dataclass(frozen=True)
class GapSplit:
    """A group's `raw` gap is the sum of the controls' `parts` and of what is `left` (Gelbach 2016)."""

    group: str
    raw: float
    parts: dict[str, float]
    left: float


@dataclass(frozen=True)
class Regression:
    """The regression of one stage on an attribute and the controls.

    With no `method` nothing could be fitted: the `note` says why, and so does each group's coefficient. `fit` is R²,
    and McFadden's for a logit.
    """

    target: str
    segment: str | None
    attribute: str
    n: float
    coefficients: tuple[Coefficient, ...]
    method: Method | None = None
    fit: float | None = None
    splits: tuple[GapSplit, ...] = ()
    note: Message | None = None

    def of_group(self, group: str) -> Coefficient | None:
        return next((each for each in self.coefficients if each.label == Label("group", level=group)), None)
