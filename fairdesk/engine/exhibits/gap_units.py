"""The units in which a gap in denials or in prices is shown."""

from dataclasses import dataclass

from fairdesk.engine.base import Message, say
from fairdesk.engine.exhibits.phrases import with_unit
from fairdesk.engine.exhibits.view import Entry, with_interval
from fairdesk.engine.stats.intervals import Estimate
from fairdesk.engine.stats.prices import in_basis_points
from fairdesk.engine.stats.stages import DENIAL, PRICE, WITHDRAWAL, Stage


@dataclass(frozen=True)
class GapUnit:
    """The unit that a gap is shown in.

    `name` is `points`, `bp`, `money`, or `own` for a price whose unit is in doubt. `scale` turns a gap into it.
    """

    name: str
    scale: float
    test: Stage | None = None

    @classmethod
    def of(cls, stage: Stage) -> "GapUnit":
        test = stage if stage.is_test else None
        if stage.is_binary:
            return cls("points", 100.0, test)
        if scale := in_basis_points(1.0, stage.unit):
            return cls("bp", scale, test)
        return cls("money" if stage.unit and not test else "own", 1.0, test)

    @property
    def title(self) -> Message | str:
        return (self.name == "own" and self.test and self.test.unit) or say(f"gap_unit.{self.name}.name")

    @property
    def axis(self) -> Message:
        if not self.test:
            return say(f"gap_unit.{self.name}.axis")
        return say("gap_unit.test.axis", test=self.test.name, unit=self.title)

    def bare(self, gap: float | None) -> Message:
        kind, value = self._formatted(gap)
        return say(f"as.{kind}", value=value)

    def words(self, gap: float | None) -> Message:
        if self.test and self.test.unit and self.name == "own":
            return with_unit(*self._formatted(gap), self.test.unit)
        return say(f"gap_unit.{self.name}", value=self._formatted(gap)[1])

    def scaled(self, estimate: Estimate) -> Estimate:
        value, low, high = (each and each * self.scale for each in (estimate.value, estimate.low, estimate.high))
        return Estimate(value, low, high)

    def entry(self, estimate: Estimate) -> Entry:
        value, low, high = (self._formatted(each)[1] for each in (estimate.value, estimate.low, estimate.high))
        return with_interval(self._formatted(None)[0], Estimate(value, low, high, reason=estimate.reason))

    def _formatted(self, gap: float | None) -> tuple[str, float | None]:
        """Basis points are written as points are, and that format multiplies by 100."""
        if self.name in ("money", "own"):
            return "money" if self.name == "money" else "number", gap
        return "bare_points", gap and gap * self.scale / 100


def stage_title(name: str, segment: str | None = None) -> Message:
    stage = say(f"stage.{name}") if name in (WITHDRAWAL.name, DENIAL.name, PRICE.name) else say("as.text", text=name)
    return stage if segment is None else say("regression.in_segment", stage=stage, segment=segment)
