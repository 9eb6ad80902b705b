"""All that a run found: aggregates, short curves and policies, and no applicant's row."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from math import isclose
from typing import Any

from fairdesk.engine.audit.control_screening import names_credit_score
from fairdesk.engine.base import Message, say
from fairdesk.engine.policies.models.usual_values import InputBaseline
from fairdesk.engine.policies.read_schema import ReadSchema, read_schema_for
from fairdesk.engine.policies.rule import SCENARIO, Policy
from fairdesk.engine.portfolio.groups import GroupRule
from fairdesk.engine.portfolio.roles import Roles
from fairdesk.engine.portfolio.unknown_outcomes import MOST_OUT_OF_REACH
from fairdesk.engine.reading.table import Notation, Step
from fairdesk.engine.remedies.choice import Verdict
from fairdesk.engine.remedies.problem import TuneMetrics
from fairdesk.engine.remedies.proposal import Proposal
from fairdesk.engine.remedies.registry import CORRECTIONS
from fairdesk.engine.remedies.roc_regions import RocPlane
from fairdesk.engine.stats.counts import ROUNDING, Counts, Share
from fairdesk.engine.stats.criteria import widest_gap
from fairdesk.engine.stats.intervals import Estimate, wilson
from fairdesk.engine.stats.judgements import Disparity, files_behind
from fairdesk.engine.stats.prices import Loans
from fairdesk.engine.stats.stability import Bands
from fairdesk.engine.stats.stages import Stage, Stages, stages_of, thresholds_of_tests
from fairdesk.engine.stats.swap_sets import Comparison
from fairdesk.engine.study import Study
from fairdesk.engine.study.cells import UNKNOWN, Cell, cell_key
from fairdesk.engine.study.columns import Role
from fairdesk.engine.study.profile import Profile, thresholds_of
from fairdesk.engine.study.reading import ColumnType
from fairdesk.engine.study.schema import Criterion, Metric, PriceUnit

ALL, TEST, TUNE = "all", "test", "tune"


@dataclass(frozen=True)
class ColumnUse:
    name: str
    type: ColumnType
    role: Role
    missing: int
    in_blind: bool


@dataclass(frozen=True)
class Provenance:
    """The file, and the way from its rows to the fit, tune and test rows."""

    file: str
    sha256: str
    steps: tuple[Step, ...]
    parts: dict[str, int]
    columns: tuple[ColumnUse, ...]
    demographics_sha256: str = ""
    chunked: bool = False
    dropped_controls: tuple[str, ...] = ()
    dropped_price_controls: tuple[str, ...] = ()
    model_sha256: str = ""
    tests: dict[str, float] = field(default_factory=dict)
    """The threshold of each test that was made."""

    @property
    def roles(self) -> Roles:
        return Roles({each.name: each.role for each in self.columns})


@dataclass(frozen=True)
class Groups:
    """A protected attribute. `edges` are the limits between its bands, where it is a number."""

    name: str
    names: tuple[str, ...]
    reference: str
    crossed: bool = False
    edges: tuple[float, ...] = ()
    elders: tuple[str, ...] = ()
    """The groups of an age that the profile's law allows a lender to favour."""
    estimated: str | None = None
    """How, if it is: `race` or `sex` from names, `probabilities` from the file, or `crossed` with one of those."""

    def favours_elders(self, group: str, against: bool, reference: str | None = None) -> bool:
        """Whether a gap `against` the group, or else in its favour, is one that the law allows."""
        other = reference or self.reference
        worse, better = (group, other) if against else (other, group)
        return better in self.elders and worse not in (*self.elders, UNKNOWN)

    @property
    def known(self) -> tuple[str, ...]:
        return tuple(name for name in self.names if name != UNKNOWN)


@dataclass(frozen=True)
class Slice:
    """The applicants in a narrow band of a numeric attribute, whatever their group."""

    low: float
    high: float
    mean: float
    counts: Counts


@dataclass(frozen=True)
class Audit:
    """One policy's treatment of one attribute's groups, on some rows, in one segment or in all."""

    policy: str
    rows: str
    segment: str | None
    attribute: str
    reference: str
    counts: dict[str, Counts]
    disparities: tuple[Disparity, ...]
    along: tuple[Slice, ...] = ()
    withdrawn: dict[str, Share] = field(default_factory=dict)
    """Each group's withdrawn files, of those decided or withdrawn: for the lender's own decisions, on all rows."""
    loans: dict[str, Loans] = field(default_factory=dict)
    price_unit: PriceUnit | None = None
    """None where there is no price, where its unit is in doubt, and in the results of FairDesk 0.1."""
    not_judged: tuple[str, ...] = ()
    reached: dict[str, dict[str, float]] = field(default_factory=dict)
    """For each test, each group's applicants who have a value."""

    def __post_init__(self) -> None:
        if apart := self.not_judged:
            bare = (Disparity(x.group, x.metric, x.estimate) if x.group in apart else x for x in self.disparities)
            object.__setattr__(self, "disparities", tuple(bare))

    @property
    def known(self) -> dict[str, Counts]:
        return {group: counts for group, counts in self.counts.items() if group != UNKNOWN}

    @property
    def compared(self) -> list[str]:
        """Every group but the reference."""
        return [group for group in self.counts if group != self.reference]

    def behind(self, group: str, stage: Stage) -> float:
        """The group's applicants who reach a stage."""
        if stage.is_test:
            return self.reached[stage.name][group]
        if stage.rows == "applications":
            return self.withdrawn[group].whole
        return self.loans[group].number if stage.rows == "approved" and self.loans else self.counts[group].applicants

    def at(self, stage: Stage) -> dict[str, Counts]:
        """The groups' sizes by which a stage's gaps are judged."""
        if not stage.is_test and stage.rows != "applications":
            return self.counts
        return files_behind({x: Share(0.0, self.behind(x, stage), own.products) for x, own in self.counts.items()})

    def adding(self, disparities: Iterable[Disparity]) -> "Audit":
        return replace(self, disparities=(*self.disparities, *disparities))

    def disparity(self, group: str, metric: str) -> Disparity | None:
        return next((each for each in self.disparities if (each.group, each.metric) == (group, metric)), None)


@dataclass(frozen=True)
class Costing:
    """The revenue per applicant, with the loans that have no outcome at their central and their high odds.

    `bad_rates` are the ends of the bad rate's range. The results of FairDesk 0.2 have none.
    """

    estimated: float
    stressed: float
    bad_rates: tuple[float, ...] = ()


@dataclass(frozen=True)
class Candidate:
    """A policy with its figures on `rows`. `gap` and `tune` are there only where there is a repair.

    `kept` is its revenue over the base policy's. `out_of_reach` is the share of its approvals that the evidence does
    not reach. `harm` is what the whole of an interval shows on these rows.
    """

    policy: Policy
    rows: str
    total: Counts
    gap: Estimate = Estimate()  # noqa: RUF009
    tune: TuneMetrics | None = None
    cautions: tuple[Message, ...] = ()
    gini: float | None = None
    kept: Estimate = Estimate()  # noqa: RUF009
    costing: Costing | None = None
    out_of_reach: float = 0.0
    harm: Message | None = None

    def overturned(self, limit: float) -> Message | None:
        """Why these rows overturn a recommendation of it at that limit, if they do."""
        broken = self.gap.low is not None and self.gap.low > limit + ROUNDING
        harm = self.harm or (say("harm.limit") if broken else None)
        return harm and say("verdict.withdrawn", harm=harm)

    @property
    def is_priced(self) -> bool:
        """Approvals that are out of reach are priced only where there is a range to show what is not known."""
        return self.out_of_reach <= MOST_OUT_OF_REACH or self.costing is not None

    @property
    def revenue_per_applicant(self) -> float | None:
        if self.costing and not self.costing.bad_rates:
            return self.costing.estimated
        return self.total.revenue_per_applicant if self.is_priced else None

    @property
    def bad_rate(self) -> float | None:
        return self.total.bad_rate if self.is_priced else None

    @property
    def bad_rate_estimate(self) -> Estimate:
        """With a 95% interval that takes in the range of the loans with no outcome."""
        if (rate := self.bad_rate) is None:
            return Estimate()
        loans, ends = self.total.bad_loans.whole, (self.costing and self.costing.bad_rates) or (rate, rate)
        low, high = (wilson(Share(min(max(end, 0.0), 1.0) * loans, loans)) for end in ends)
        return Estimate(rate, low[0], high[1])

    @property
    def name(self) -> str:
        return self.policy.name


@dataclass(frozen=True)
class LossScenario:
    """The base model's groups if a default cost `loss` times what a repaid loan earns."""

    loss: float
    attribute: str
    counts: dict[str, Counts]


@dataclass(frozen=True)
class OtherLimit:
    """One of the repair's `also`, with the groups that it binds."""

    attribute: str
    groups: tuple[str, ...]
    criterion: Criterion
    limit: float


@dataclass(frozen=True)
class Remedies:
    """What a repair found.

    `blind_frontier` leaves out what needs the attribute to decide. `threshold` is the gap that is material under the
    `criterion`. `proposals` begin with the proposal. `no_cost` is the fairest policy that costs nothing, and
    `withdrawn` says why the test rows overturned the proposal. `overturned` has each policy that they withdrew.
    """

    attribute: str
    groups: tuple[str, ...]
    frontier: tuple[str, ...] = ()
    blind_frontier: tuple[str, ...] = ()
    verdicts: tuple[Verdict, ...] = ()
    comparisons: tuple[Comparison, ...] = ()
    also: tuple[OtherLimit, ...] = ()
    criterion: Criterion = "equal_opportunity"
    limits: tuple[float, ...] = ()
    confidence: float | None = None
    threshold: float | None = None
    proposals: tuple[Proposal, ...] = ()
    no_cost: str | None = None
    withdrawn: Message | None = None
    overturned: dict[str, Message] = field(default_factory=dict)


@dataclass(frozen=True)
class MonitoringBaseline:
    """The study's groups and distributions, for PSI in monitoring. `scores` are by the model's digest.

    `bad`, `refused`, `decimal` and `notations` are what the file showed, where the study left them to be found.
    `other_values` are those of a decision, outcome or attribute column that the study had and does not name.
    The results of FairDesk 0.1 have neither those nor the inputs' `usual` values.
    """

    groups: dict[str, GroupRule] = field(default_factory=dict)
    bad: tuple[Cell, ...] = ()
    refused: tuple[Cell, ...] = ()
    inputs: dict[str, Bands] = field(default_factory=dict)
    scores: dict[str, Bands] = field(default_factory=dict)
    decimal: str | None = None
    usual: InputBaseline | None = None
    other_values: dict[str, tuple[str, ...]] | None = None
    notations: dict[str, Notation] = field(default_factory=dict)
    group_scores: dict[str, dict[str, dict[str, tuple[float, ...]]]] = field(default_factory=dict)
    """By a score's digest or column, attribute and group: the applicants in each of that score's bands."""
    unlisted_shares: dict[str, float] = field(default_factory=dict)
    """By column, the share of the rows whose value is too rare to be among the `other_values`."""
    blank_shares: dict[str, tuple[float, ...]] = field(default_factory=dict)
    """Of the approved and of the refused, in the controls and an estimate's sources. Of the approved, in the price."""


@dataclass(frozen=True)
class Results:
    """A run that is still going, or was cancelled, is not `complete`: what it holds is right, but it may hold less."""

    study: Study
    profile: Profile
    provenance: Provenance
    attributes: dict[str, Groups]
    candidates: dict[str, Candidate]
    audits: tuple[Audit, ...]
    warnings: tuple[Message, ...]
    planes: tuple[RocPlane, ...] = ()
    loss_scenarios: tuple[LossScenario, ...] = ()
    remedies: Remedies | None = None
    analyses: dict[str, Any] = field(default_factory=dict)
    """Each analysis's result, by its name. `skipped` says why one could not be run."""
    skipped: dict[str, Message] = field(default_factory=dict)
    complete: bool = False
    monitoring: MonitoringBaseline = field(default_factory=MonitoringBaseline)

    @property
    def thresholds(self) -> dict[Metric, float]:
        """Those of the audited policy."""
        return self.thresholds_for(self.audited.name)

    def thresholds_for(self, policy: str) -> dict[Metric, float]:
        usual = thresholds_of(self.study, self.profile, self.price_unit, policy == "existing")
        return usual | thresholds_of_tests(self.provenance.tests)

    @property
    def estimated(self) -> tuple[str, ...]:
        """The attributes whose groups are estimated."""
        return tuple(name for name, groups in self.attributes.items() if groups.estimated)

    @property
    def price_unit(self) -> PriceUnit | None:
        return self.audits[0].price_unit if self.audits else None

    @cached_property
    def stages(self) -> Stages:
        dropped = self.provenance.dropped_controls, self.provenance.dropped_price_controls
        return stages_of(self.study, self.price_unit, *dropped, self.provenance.tests)

    def lacks_credit_score(self, stage: str) -> bool:
        """Whether a stage has controls, and none of them is a credit score."""
        controls, existing = self.stages[stage].controls, self.study.existing
        taken = (each.values["column"] for each in self.warnings if each.kind == "taken_for_score")
        scores = [existing and existing.score, *taken]
        return bool(controls) and not any(name in scores or names_credit_score(name) for name in controls)

    @property
    def base(self) -> Candidate:
        """The policy that the remedies start from."""
        return self.candidates[self.study.base]

    @property
    def audited(self) -> Candidate:
        """The policy that the summary is about: the lender's own where there is one."""
        return self.candidates.get("existing") or self.base

    @property
    def verdicts(self) -> tuple[Verdict, ...]:
        return self.remedies.verdicts if self.remedies else ()

    @property
    def chosen(self) -> tuple[str, ...]:
        """Every policy that is some method's choice for some limit, and the one that costs nothing."""
        names = [name for verdict in self.verdicts for name in verdict.choices.values()]
        return tuple(dict.fromkeys(filter(None, [*names, self.remedies.no_cost if self.remedies else None])))

    @property
    def what_ifs(self) -> dict[str, Candidate]:
        return {name: each for name, each in self.candidates.items() if each.policy.method == SCENARIO}

    @property
    def proposal(self) -> Proposal | None:
        return next(iter(self.remedies.proposals), None) if self.remedies else None

    @property
    def default_policy(self) -> str:
        """The policy to show first: the proposal, or else the audited."""
        return self.proposal.policy if self.proposal else self.audited.name

    def tightest(self, method: str) -> str | None:
        """A method's choice for the tightest limit that it meets."""
        return next(filter(None, (verdict.choices.get(method) for verdict in reversed(self.verdicts))), None)

    def audit(self, policy: str, attribute: str, segment: str | None = None, rows: str | None = None) -> Audit:
        """By default on the most rows that the policy was measured on."""
        by_rows = self._audits[policy, attribute, segment]
        return by_rows[rows] if rows else by_rows.get(ALL) or by_rows[TEST]

    def within_segments(self, audit: Audit) -> list[Audit]:
        """The same policy, rows and attribute, segment by segment."""
        found = (self._audits.get((audit.policy, audit.attribute, segment), {}) for segment in self.segments)
        return [by_rows[audit.rows] for by_rows in found if audit.rows in by_rows]

    @cached_property
    def segments(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(audit.segment for audit in self.audits if audit.segment is not None))

    def schema(self, columns: Iterable[str]) -> ReadSchema:
        """How to read those columns of another file as the study read its own."""
        wanted = set(map(cell_key, columns))
        types = {each.name: each.type for each in self.provenance.columns if cell_key(each.name) in wanted}
        return read_schema_for(self.study, types, self.monitoring.decimal, self.monitoring.notations)

    def why_not_run(self, method: str) -> Message | None:
        """The warning of a method that gave no policy at all."""
        if any(each.policy.method == method for each in self.candidates.values()):
            return None
        return next((each for each in self.warnings if each.values.get("method") == say(f"method.{method}")), None)

    def revenue_kept(self, policy: str) -> float | None:
        """Over the base policy's revenue on the same rows, if that is positive."""
        own = self.candidates[policy]
        if own.costing and not own.costing.bad_rates:
            return own.kept.value
        base = self.base.revenue_per_applicant if own.rows == self.base.rows else None
        return own.revenue_per_applicant / base if own.revenue_per_applicant is not None and base and base > 0 else None

    def kept_without_limit(self, method: str) -> float | None:
        """The revenue that a method's most profitable policy keeps: what the method costs before any limit does."""
        own = (each for each in self.candidates.values() if each.policy.method == method)
        tried = {each.name: each.tune.revenue for each in own if each.tune}
        return self.revenue_kept(max(tried, key=tried.__getitem__)) if tried and method not in CORRECTIONS else None

    def impact_ratio(self, policy: str) -> float | None:
        """The lowest approval rate over the highest, among the groups of the repair."""
        if not self.remedies:
            return None
        counts = self.audit(policy, self.remedies.attribute, rows=self.candidates[policy].rows).counts
        gap = widest_gap("relative_approval_gap", {group: counts[group] for group in self.remedies.groups})
        return None if gap is None else 1 - gap

    def revenue_kept_estimate(self, policy: str) -> Estimate:
        """With its interval, unless the base policy has been moved since or is that policy."""
        kept, value = self.candidates[policy].kept, self.revenue_kept(policy)
        if value is None:
            return Estimate(reason=say("reason.base_earns_nothing"))
        return kept if policy != self.base.name and isclose(kept.value or 0.0, value) else Estimate(value)

    @cached_property
    def _audits(self) -> dict[tuple[str, str, str | None], dict[str, Audit]]:
        found: dict[tuple[str, str, str | None], dict[str, Audit]] = {}
        for audit in self.audits:
            found.setdefault((audit.policy, audit.attribute, audit.segment), {})[audit.rows] = audit
        return found
