"""The applicants of one run, split and screened. They stay apart from Results, which must outlive them."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from fairdesk.engine.audit.control_screening import ScreenedControls, screen_controls, with_usable_tests
from fairdesk.engine.audit.input_screening import screen_inputs
from fairdesk.engine.audit.leaks import keep_out_leaks
from fairdesk.engine.audit.own_model import OwnScore, examine_model, own_score
from fairdesk.engine.audit.repair_problem import limited_groups, limits_of, repair_problem
from fairdesk.engine.audit.results import ALL, TEST, ColumnUse, Groups, Provenance, Results
from fairdesk.engine.base import FairDeskError, Message, Progress, say
from fairdesk.engine.policies.baselines import existing_policy
from fairdesk.engine.policies.models.store import ModelStore, Runner
from fairdesk.engine.policies.models.trainer import Trainer
from fairdesk.engine.policies.rule import Policy, Rule
from fairdesk.engine.portfolio.attributes import elder_groups
from fairdesk.engine.portfolio.grouping import Grouping
from fairdesk.engine.portfolio.loan_fields import NO_OUTCOME
from fairdesk.engine.portfolio.portfolio import Portfolio, prepare_portfolio
from fairdesk.engine.portfolio.roles import Roles
from fairdesk.engine.portfolio.split import SplitRows
from fairdesk.engine.reading.table import Table
from fairdesk.engine.remedies.problem import Problem
from fairdesk.engine.remedies.reach import Evidence
from fairdesk.engine.remedies.registry import chosen_methods
from fairdesk.engine.remedies.risk import cost_unknown_outcomes
from fairdesk.engine.study import Study
from fairdesk.engine.study.cells import REST, parse_band
from fairdesk.engine.study.profile import Profile, load_profile, thresholds_of

MOST_ROWS_TO_DIAGNOSE = 60_000
FEWEST_TO_LEARN_FROM = 20


@dataclass(frozen=True, eq=False)
class RunContext:
    study: Study
    profile: Profile
    everyone: Portfolio
    parts: SplitRows
    roles: Roles
    warnings: tuple[Message, ...]
    store: ModelStore
    runner: Runner
    progress: Progress
    screened: ScreenedControls
    own: OwnScore | None = None
    evidence: Evidence | None = None
    table: Table | None = None  # the data file as it was read, before any row was left out

    @property
    def reported(self) -> str:
        """The name of the rows on which anything trained or tuned is reported."""
        return ALL if self.study.split.in_sample else TEST

    @cached_property
    def test(self) -> Portfolio:
        return self.everyone.part(self.parts.test)

    @cached_property
    def trainer(self) -> Trainer:
        return self._trainer(None)

    def for_diagnosis(self) -> tuple[Trainer, Portfolio] | None:
        """A trainer and test rows, capped at a size past which a diagnosis gains nothing. None if they are too few."""
        if len(self.parts.fit) < FEWEST_TO_LEARN_FROM or not len(self.parts.tune) or not len(self.parts.test):
            return None
        return self._trainer(MOST_ROWS_TO_DIAGNOSE), self.everyone.part(self.parts.test[:MOST_ROWS_TO_DIAGNOSE])

    def _trainer(self, most: int | None) -> Trainer:
        fit, tune = (self.everyone.part(rows[:most]) for rows in self.parts[:2])
        return Trainer(self.study, fit, tune, self.store, self.runner, self.progress)

    def problem(self, base: Rule) -> tuple[Problem | None, list[Message]]:
        """The repair's problem, or None if a gap cannot be measured on the rows that choose; and its warnings."""
        assert self.study.repair
        rows, methods = self.trainer.tune, chosen_methods(self.study.repair.methods)
        if not self.study.split.in_sample and any(len(self.parts.fit) <= x.most_rows_in_folds for x in methods):
            rows = self.everyone.part(np.r_[self.parts.fit, self.parts.tune])
        thresholds = thresholds_of(self.study, self.profile, None, own=False)
        return repair_problem(base, self.roles, self.trainer, rows, self.evidence, thresholds)

    @property
    def existing(self) -> Policy | None:
        """The lender's own policy."""
        own = self.own.score if self.own else None
        return existing_policy(self.study.existing, self.everyone.table, own) if self.study.existing else None

    def costed(self) -> "RunContext":
        """With an estimate for each loan that has no outcome."""
        if not self.study.outcome or not (self.everyone.outcome == NO_OUTCOME).any():
            return self
        own = self.existing.rule if self.existing else None
        found = cost_unknown_outcomes(self.everyone, self.parts, self.roles, own, self._trainer(MOST_ROWS_TO_DIAGNOSE))
        return replace(self, everyone=found.everyone, evidence=found.evidence, warnings=(*self.warnings, *found.notes))

    def first_results(self) -> Results:
        """The results before any policy is in them."""
        return Results(self.study, self.profile, self.provenance(), self.groups(), {}, (), ())

    def provenance(self) -> Provenance:
        table, blind, screened = self.everyone.table, set(self.roles.blind), self.screened
        columns = tuple(
            ColumnUse(name, column.type, self.roles.by_column[name], column.count(column.is_empty()), name in blind)
            for name, column in table.columns.items()
        )
        modelled = (self.study.trains or self.study.repair) and not self.study.split.in_sample
        parts = {name: len(rows) for name, rows in self.parts._asdict().items()} if modelled else {}
        origin = Provenance(table.file, table.sha256, table.steps, parts, columns, table.demographics_sha256)
        origin = replace(origin, model_sha256=self.own.sha256 if self.own else "", tests=screened.tests)
        return replace(origin, dropped_controls=screened.dropped, dropped_price_controls=screened.dropped_of_price)

    def groups(self) -> dict[str, Groups]:
        return {name: _groups(grouping, self.profile) for name, grouping in self.everyone.attributes.items()}


def _groups(grouping: Grouping, profile: Profile) -> Groups:
    rule = grouping.rule
    bands = [parse_band(each) for each in rule.groups.values() if isinstance(each, str) and each.strip() != REST]
    edges = tuple(sorted({round(end, 9) for band in bands for end in (band.low, band.high) if np.isfinite(end)}))
    how = (rule.estimation.estimate or "probabilities") if rule.estimation else "crossed" if rule.is_estimated else None
    elders = elder_groups(rule, profile)
    return Groups(rule.name, grouping.names, grouping.reference, bool(rule.parts), edges, elders, how)


def prepare(study: Study, table: Table, store: ModelStore, runner: Runner, progress: Progress) -> RunContext:
    progress.begin(say("task.preparing"))
    profile = load_profile(study.profile)
    prepared = keep_out_leaks(study, prepare_portfolio(study, table, profile, progress.check), progress.check)
    progress.check()
    fit, tune = (prepared.portfolio.part(rows[:MOST_ROWS_TO_DIAGNOSE]) for rows in prepared.parts[:2])
    roles, screened = screen_inputs(prepared.roles, fit, tune, progress)
    controls = screen_controls(study, profile, prepared, roles, progress.check)
    controls = with_usable_tests(controls, study, prepared.portfolio)
    warnings, everyone = (*prepared.warnings, *screened, *controls.warnings), prepared.portfolio
    context = RunContext(study, profile, everyone, prepared.parts, roles, warnings, store, runner, progress, controls)
    if study.existing and study.existing.model:
        modelled = study.trains or study.repair
        found = examine_model(study, everyone.table, prepared.parts.fit if modelled else None, progress.check)
        own = own_score(found, study.existing, everyone, context.trainer.fit if study.repair else everyone, roles)
        context = replace(context, own=own, warnings=(*warnings, *own.warnings))
    for limit, setting in limits_of(study.repair) if study.repair else ():
        if len(limited_groups(everyone, limit, setting)[1]) < 2:
            raise FairDeskError(say("study.repair_groups"), f"{setting}.groups")
    return replace(context, table=table)
