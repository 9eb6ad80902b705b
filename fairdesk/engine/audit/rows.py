"""The applicants' rows of a run, under its baseline policies. They are never saved, and Results holds none."""

from collections.abc import Iterable
from copy import copy
from functools import cached_property
from typing import Any

import numpy as np

from fairdesk.engine.audit.auditor import Auditor
from fairdesk.engine.audit.context import RunContext
from fairdesk.engine.audit.examined_gaps import KnownGaps, samples_of, with_adjusted_gaps, with_regressions, with_tests
from fairdesk.engine.audit.results import ALL, Audit
from fairdesk.engine.base import say
from fairdesk.engine.base.files import file_versions
from fairdesk.engine.policies.models.applicants import Applicants
from fairdesk.engine.policies.models.usual_values import InputBaseline, UsualValues, learn_usual_values
from fairdesk.engine.policies.rule import Policy, Rule
from fairdesk.engine.portfolio.groups import value_counts
from fairdesk.engine.portfolio.loan_fields import NO_OUTCOME, numbers_of
from fairdesk.engine.portfolio.privacy import RARE, nameable_keys
from fairdesk.engine.reading.table import Codes, Floats
from fairdesk.engine.stats.examination import Examination
from fairdesk.engine.stats.stages import stages_of, thresholds_of_tests
from fairdesk.engine.study.cells import cell_key
from fairdesk.engine.study.file import files_read
from fairdesk.engine.study.profile import thresholds_of

ROW_SETTINGS = ("data", "demographics", "column", "attribute", "profile", "seed", "outcome", "split", "model")
"""The parts of a study that say who the applicants are, on which every figure depends."""
EXAMINATION_SETTINGS = ("existing", "thresholds", "test")


class StudyRows:
    """The applicants of a run, with the policies that it starts from and an auditor for each set of rows.

    `problem` is the repair's, and `notes` are its warnings. The auditors' applicants have the `usual` values, so that
    a policy is judged as it will decide once it is saved. `details` has what an analysis found about single rows.
    """

    def __init__(self, context: RunContext, baselines: list[Policy], of_parts: KnownGaps | None = None) -> None:
        """Where the rows are the aggregate of a large file, its gaps after controls are those `of_parts`."""
        self.context, self.study, self._of_parts = context, context.study, of_parts
        screened = context.screened
        dropped = screened.dropped, screened.dropped_of_price
        self.stages = stages_of(self.study, context.everyone.price_unit, *dropped, screened.tests)
        self.details: dict[str, Any] = {}
        self._versions = file_versions(files_read(self.study.model_dump()))
        self._examinations: dict[str, Examination] = {}
        self._check = context.progress.check
        self.baselines = {policy.name: policy for policy in baselines}
        self.chosen: list[Policy] = []
        """The remedies that are some limit's choice, once the choices are made."""
        self.base = self.baselines[self.study.base].rule
        portfolios = {ALL: context.everyone} if self.study.existing else {}
        if self.study.trains or self.study.repair:
            portfolios[context.reported] = context.test
        self.thresholds = thresholds_of(self.study, context.profile, context.everyone.price_unit)
        self.thresholds |= thresholds_of_tests(screened.tests)
        for_others = thresholds_of(self.study, context.profile, None, own=False)
        self.usual = input_baseline(context)
        shared = context.store.predictions, context.progress.check, self.usual
        self.auditors = {
            name: Auditor(name, portfolio, Applicants(portfolio.table, *shared), self.thresholds, for_others)
            for name, portfolio in portfolios.items()
        }
        self.problem, self.notes = context.problem(self.base) if self.study.repair else (None, [])
        if self.problem and context.evidence and all(each.unseen for each in self.problem.today.groups.values()):
            self.reported.hides_errors = True
        if (share := guarded_share(self.base, self.reported)) >= NOTABLE_SHARE:
            self.notes.append(say("apply.guarded_in_study", share=share))
        if pooled := pooled_inputs(context):
            self.notes.append(say("inputs.pooled", columns=pooled, fewest=RARE))

    @cached_property
    def own_approval(self) -> Floats | None:
        """The lender's own decisions on every row, if the file shows them."""
        policy = self.baselines.get("existing")
        return policy.rule.approval(self.auditors[ALL].applicants) if policy and policy.rule.is_observed else None

    @cached_property
    def examination(self) -> Examination | None:
        """The lender's own decisions and prices, on every row. None if there are none, or no single rows."""
        if not self.study.existing or self._of_parts:
            return None
        samples = samples_of(self.stages.values(), self.context.everyone, self.own_approval)
        return Examination(self.study, samples, self._check)

    def is_like(self, earlier: "StudyRows", settings: Iterable[str]) -> bool:
        """Whether an earlier run had the same applicants, roles and split, and agrees in those parts of the study."""

        def facts(rows: StudyRows) -> list[object]:
            context = rows.context
            rules = [each.rule for each in context.everyone.attributes.values()]
            named = [getattr(rows.study.labelled({}), name) for name in (*ROW_SETTINGS, *settings)]
            return [*named, rows._versions, context.everyone.table.sha256, context.profile, context.roles, rules]

        def places(context: RunContext) -> list[Codes]:
            return [context.everyone.table.places_of(np.arange(len(context.everyone))), *context.parts]

        same_rows = map(np.array_equal, places(self.context), places(earlier.context))
        return bool(self.context.everyone.table.sha256) and facts(self) == facts(earlier) and all(same_rows)

    def take_over(self, earlier: "StudyRows") -> None:
        """Keep an earlier run's examination, with all that it fitted, if nothing that it depends on has changed."""
        if self.is_like(earlier, EXAMINATION_SETTINGS) and earlier.examination:
            self.examination = copy(earlier.examination)
            self.examination.check = self._check

    @property
    def adjusted(self) -> KnownGaps | Examination | None:
        return self._of_parts or self.examination

    @cached_property
    def own_raw_audits(self) -> list[Audit]:
        """Those of the lender's own policy on every row, before any control."""
        audits = self.auditors[ALL].audit(self.baselines["existing"], self.price(self.auditors[ALL]))
        return with_tests(audits, self.context.everyone, self.stages.values(), self.own_approval, self.thresholds)

    @cached_property
    def own_audits(self) -> list[Audit]:
        """Those of the lender's own policy on every row, with all that the examination adds."""
        if not self.adjusted:
            return []
        audits = with_adjusted_gaps(self.own_raw_audits, self.adjusted, self.thresholds)
        return with_regressions(audits, self.examination, self.thresholds) if self.examination else audits

    def adjusted_on(self, auditor: Auditor, policy: Policy) -> Examination:
        """Any policy's gaps after controls, on an auditor's rows. The policies share the models of membership."""
        approval = policy.rule.approval(auditor.applicants) if policy.rule.is_observed else None
        stages = [each for each in self.stages.values() if policy.name == "existing" or each.column is None]
        stages = [each for each in stages if not each.is_test]
        if len(stages) == 1 and approval is not None and auditor.rows in self._examinations:
            return self._examinations[auditor.rows].of_policy(approval)
        found = Examination(self.study, samples_of(stages, auditor.portfolio, approval), self._check)
        if approval is not None:
            self._examinations[auditor.rows] = found
        return found

    def price(self, auditor: Auditor) -> Floats | None:
        column = self.study.existing and self.study.existing.price
        return numbers_of(auditor.portfolio.table, column, "existing.price") if column else None

    @property
    def reported(self) -> Auditor:
        """The auditor of the rows on which the policies are compared."""
        return self.auditors.get(self.context.reported) or self.auditors[ALL]


NOTABLE_SHARE, MUCH_POOLED = 0.01, 0.1


def input_baseline(context: RunContext) -> InputBaseline:
    """From the fit rows, where anything is fitted. A column of pooled means has no percentiles."""
    study, roles = context.study, context.roles
    fitted = study.trains or study.repair
    rows = context.trainer.fit if fitted else context.everyone
    trained_on, columns = rows.outcome != NO_OUTCOME, {}
    own = context.own.score.model.names if context.own else ()
    for name in dict.fromkeys((*(roles.full if fitted else ()), *roles.having("score", "money"), *own)):
        context.progress.check()
        if (column := rows.table.columns[name]).spread is None:
            common = context.trainer.common(name) if fitted and name in roles.full else nameable_keys(column)
            columns[name] = learn_usual_values(column, rows.weight, trained_on, common)
    for name in roles.having("decision"):
        found = value_counts(context.everyone.table.columns[name])
        columns[name] = UsualValues(words=tuple(cell_key(value) for value, _ in found))
    return InputBaseline(columns, roles.having("input", "score", "decision"))


def pooled_inputs(context: RunContext) -> tuple[str, ...]:
    """The models' inputs that lose much of their detail, since many of their rows hold a rare value."""
    if not (context.study.trains or context.study.repair):
        return ()
    trainer = context.trainer
    texts = (column for name in context.roles.full if (column := trainer.fit.table.columns[name]).numbers is None)
    rare = {each.name: ~each.is_empty() & ~each.is_among(trainer.common(each.name)) for each in texts}
    return tuple(name for name, rows in rare.items() if rows.mean() >= MUCH_POOLED)


def guarded_share(rule: Rule, auditor: Auditor) -> float:
    """The share of the audited applicants whom the guards against blanks decide."""
    applicants, weight = auditor.applicants, auditor.portfolio.weight
    guarded = [applicants.incomplete(rule.columns()), *applicants.blanks_to_fill(rule.inputs_to_fill).values()]
    return float(weight @ np.any(guarded, axis=0) / weight.sum())
