"""A project: a study with its results, the officer's choice and comments, and the later periods."""

from dataclasses import dataclass, field, replace
from typing import Literal

from fairdesk.engine.audit.results import Audit, Results
from fairdesk.engine.base import Message, say
from fairdesk.engine.base.files import Inputs
from fairdesk.engine.policies.rule import Policy, Rule
from fairdesk.engine.policies.rules import Cutoff
from fairdesk.engine.portfolio.groups import GroupRule
from fairdesk.engine.reading.table import Step
from fairdesk.engine.stats.counts import Counts, total
from fairdesk.engine.stats.intervals import Estimate
from fairdesk.engine.stats.judgements import Judgement
from fairdesk.engine.stats.stability import Shift
from fairdesk.engine.study import Study
from fairdesk.engine.study.file import files_read
from fairdesk.engine.study.schema import Criterion, Metric

EARLIER = "@earlier"
Status = Literal["holds", "breached", "not_measurable", "incomplete"]


@dataclass(frozen=True)
class LimitCheck:
    """A period's verdict.

    Whether the policy is still within its limit. With no repair there is no `limit`: a material finding breaches.
    `beyond_chance` says that the gap's whole interval is on the side of the limit that `status` names. `reasons` say
    what could not be measured or, with no repair, what is material. An `incomplete` period has a `gap` among the rows
    that could be measured, which settles nothing.
    """

    status: Status
    beyond_chance: bool = False
    attribute: str | None = None
    criterion: Criterion | None = None
    limit: float | None = None
    gap: Estimate = field(default_factory=Estimate)
    reasons: tuple[Message, ...] = ()
    measures: tuple[Metric, ...] = ()
    """The gaps by which it was judged, where there is no limit."""

    @property
    def has_verdict(self) -> bool:
        return self.status in ("holds", "breached")

    @property
    def in_words(self) -> Message:
        """The status, which is never bare where the applicants leave it in doubt."""
        status = say(f"status.{self.status}")
        if self.beyond_chance or not self.has_verdict:
            return status
        return say("status.unsure") if self.limit is None else say("report.by_chance", status=status)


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
    pilot: Message | None = None
    """How the pilot's loans fare, if the policy has one."""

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
    def finding(self) -> Judgement | None:
        """The finding whose colour marks its status."""
        return "material" if self.breached else "inconclusive" if self.incomplete else None

    @property
    def total(self) -> Counts:
        return total(self.audits[0].counts.values())

    def audit(self, attribute: str, segment: str | None = None) -> Audit | None:
        return next((each for each in self.audits if (each.attribute, each.segment) == (attribute, segment)), None)


@dataclass(frozen=True)
class Project:
    """A study with its results and the officer's work.

    `study` is the current settings, which may differ from those of `results`. `chosen` names the officer's policy, and
    `limit` its fairness limit: by default its proposal's, or else the tightest of the study's that it met. `comments`
    are the officer's own words, under any keys.
    """

    study: Study
    results: Results | None = None
    chosen: str | None = None
    comments: dict[str, str] = field(default_factory=dict)
    periods: tuple[Period, ...] = ()
    limit: float | None = None

    @property
    def inputs(self) -> Inputs:
        """The files that the settings name, and those that the results and the periods came from."""
        studies, sha256s = [self.study], [period.sha256 for period in self.periods]
        if self.results:
            studies.append(self.results.study)
            sha256s += [self.results.provenance.sha256, self.results.provenance.demographics_sha256]
        return Inputs(tuple(path for study in studies for path in files_read(study.model_dump())), tuple(sha256s))

    def with_period(self, period: Period) -> "Project":
        """A period that is measured again, such as once its outcomes are in, keeps its place."""
        by_label = {each.label: each for each in (*self.periods, period)}
        return replace(self, periods=tuple(by_label.values()))


def for_new_applicants(results: Results, rule: Rule) -> Rule | None:
    """The rule itself or, for recorded decisions, the lender's score at its cut-off if the study has both."""
    cutoff = results.study.existing.cutoff if results.study.existing else None
    if not rule.is_record:
        return rule
    return Cutoff(rule.score, cutoff) if rule.score and cutoff is not None else None
