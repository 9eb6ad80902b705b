"""A named decision rule."""

from dataclasses import dataclass
from typing import Literal

from fairdesk.engine.i18n import Message
from fairdesk.engine.policy.rule import Rule

AttributeUse = Literal["none", "selection", "training", "decision"]


@dataclass(frozen=True)
class Policy:
    """`setting` is the method's parameter; a baseline has none. `change` records what was tried."""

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
