"""One policy, measured on one period's applicants. Aggregates only."""

from dataclasses import dataclass, field
from typing import Literal

from fairdesk.engine.data.groups import GroupRule
from fairdesk.engine.data.table import Step
from fairdesk.engine.i18n import Message
from fairdesk.engine.measure.counts import Counts, total
from fairdesk.engine.measure.findings import Finding
from fairdesk.engine.measure.intervals import Estimate
from fairdesk.engine.measure.stability import Shift
from fairdesk.engine.policy.policy import Policy
from fairdesk.engine.results import Audit
from fairdesk.engine.study.schema import Criterion

EARLIER = "@earlier"
Status = Literal["holds", "breached", "not_measurable", "incomplete"]


@dataclass(frozen=True)
class LimitCheck:
    """Whether the policy is still within its limit. With no repair there is no `limit`: a material finding breaches.

    `beyond_chance` says that the gap's whole interval is on the side of the limit that `status` names.
    `reasons` say what could not be measured or, with no repair, what is material. An `incomplete` period has a `gap`
    among the rows that could be measured, which settles nothing.
    """

    status: Status
    beyond_chance: bool = False
    attribute: str | None = None
    criterion: Criterion | None = None
    limit: float | None = None
    gap: Estimate = field(default_factory=Estimate)
    reasons: tuple[Message, ...] = ()

    @property
    def has_verdict(self) -> bool:
        return self.status in ("holds", "breached")


@dataclass(frozen=True)
class Drift:
    """An input's stability index against the study, or the score's where `column` is None.

    `used` says that the policy reads it. `missing` is the share with no value, in the study and then in the period.
    """

    column: str | None
    used: bool
    psi: float | None = None
    shift: Shift | None = None
    missing: tuple[float, float] | None = None
    reason: Message | None = None


@dataclass(frozen=True)
class GroupDrift:
    """The stability index of the policy's score within one group."""

    attribute: str
    group: str
    psi: float | None
    shift: Shift | None


@dataclass(frozen=True)
class PeriodDefinition:
    """The policy and groups that a period was measured with, to detect later changes."""

    policy: Policy
    groups: dict[str, GroupRule]


@dataclass(frozen=True)
class Period:
    """The study's own period has no `label`, and no `drifts`."""

    label: str | None
    file: str
    sha256: str
    policy: str
    audits: tuple[Audit, ...]
    limit: LimitCheck
    drifts: tuple[Drift, ...] = ()
    steps: tuple[Step, ...] = ()
    notes: tuple[Message, ...] = ()
    basis: PeriodDefinition | None = None
    group_drifts: tuple[GroupDrift, ...] = ()

    @property
    def outdated(self) -> bool:
        """Whether it was measured before the study's policy or groups were changed."""
        return self.policy.endswith(EARLIER)

    @property
    def breached(self) -> bool:
        return self.limit.status == "breached"

    @property
    def incomplete(self) -> bool:
        return self.limit.status == "incomplete"

    @property
    def finding(self) -> Finding | None:
        """The finding whose colour marks its status."""
        return "material" if self.breached else "inconclusive" if self.incomplete else None

    @property
    def total(self) -> Counts:
        return total(self.audits[0].counts.values())

    def audit(self, attribute: str, segment: str | None = None) -> Audit | None:
        return next((each for each in self.audits if (each.attribute, each.segment) == (attribute, segment)), None)
