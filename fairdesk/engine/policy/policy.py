"""A named way to decide."""

from dataclasses import dataclass
from typing import Literal

from fairdesk.engine.i18n import Message
from fairdesk.engine.policy.rules import BreakEven, Cutoff, Flip, GroupCutoffs, Recorded
from fairdesk.engine.policy.tilt import Tilt

Rule = Recorded | Cutoff | BreakEven | Flip | GroupCutoffs | Tilt
AttributeUse = Literal["none", "selection", "training", "decision"]


@dataclass(frozen=True)
class Policy:
    """`setting` is the method's own knob, which a baseline lacks. `change` says what was tried, for the record."""

    method: str
    setting: float | None
    attribute_use: AttributeUse
    rule: Rule
    change: Message | None = None

    @property
    def name(self) -> str:
        if self.setting is None:
            return self.method
        return f"{self.method}-{self.setting!r}".removesuffix(".0")

    @property
    def randomised(self) -> bool:
        if isinstance(self.rule, Flip):
            return any(0 < share < 1 for flips in self.rule.groups.values() for share in (flips.keep, flips.lift))
        return isinstance(self.rule, GroupCutoffs) and any(len(lots) > 1 for lots in self.rule.groups.values())

    @property
    def cutoff(self) -> float | None:
        """The one cut-off that every applicant is held to, if there is one."""
        return self.rule.cutoff if isinstance(self.rule, Cutoff | BreakEven) else None
