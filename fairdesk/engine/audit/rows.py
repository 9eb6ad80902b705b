"""The applicants' rows of a run, under its baseline policies. They are never saved, and Results holds none."""

from functools import cached_property

from fairdesk.engine.audit.auditor import Auditor
from fairdesk.engine.audit.context import RunContext
from fairdesk.engine.audit.examined_gaps import AdjustedGaps, own_examination, with_adjusted_gaps, with_regressions
from fairdesk.engine.audit.input_baseline import NOTABLE_SHARE, guarded_share, input_baseline, pooled_inputs
from fairdesk.engine.data.loan_fields import numbers_of
from fairdesk.engine.data.privacy import RARE
from fairdesk.engine.data.table import Floats
from fairdesk.engine.examination.examination import Examination, samples_of
from fairdesk.engine.examination.file_review import GroupPairs, pair_files
from fairdesk.engine.i18n import say
from fairdesk.engine.models.applicants import Applicants
from fairdesk.engine.policy.policy import Policy
from fairdesk.engine.results import ALL, Audit, kept_controls
from fairdesk.engine.study.profile import thresholds_of


class StudyRows:
    """`auditors` are by the name of their rows. `problem` is the repair's, and `notes` are its warnings.

    The auditors' applicants have the `usual` values, so that a policy is judged as it will decide once it is saved.
    """

    def __init__(self, context: RunContext, baselines: list[Policy], of_parts: AdjustedGaps | None = None) -> None:
        """Where the rows are the aggregate of a large file, its gaps after controls are those `of_parts`."""
        self.context, self.study, self._of_parts = context, context.study, of_parts
        self.controls = kept_controls(self.study, context.screened.dropped, context.screened.dropped_of_price)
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
        for_others = thresholds_of(self.study, context.profile, None, own=False)
        self.usual = input_baseline(context)
        shared = context.store.predictions, context.progress.check, self.usual
        self.auditors = {
            name: Auditor(name, portfolio, Applicants(portfolio.table, *shared), self.thresholds, for_others)
            for name, portfolio in portfolios.items()
        }
        self.problem, self.notes = context.problem(self.base) if self.study.repair else (None, [])
        if (share := guarded_share(self.base, self.reported)) >= NOTABLE_SHARE:
            self.notes.append(say("apply.guarded_in_study", share=share))
        if pooled := pooled_inputs(context):
            self.notes.append(say("inputs.pooled", columns=pooled, fewest=RARE))

    @cached_property
    def examination(self) -> Examination | None:
        """The lender's own decisions and prices, on every row. None if there are none, or no single rows."""
        if not self.study.existing or self._of_parts:
            return None
        auditor, rule = self.auditors[ALL], self.baselines["existing"].rule
        approval = rule.approval(auditor.applicants) if rule.is_observed else None
        return own_examination(self.study, auditor.portfolio, approval, self.price(auditor), self.controls, self._check)

    @property
    def adjusted(self) -> AdjustedGaps | None:
        return self._of_parts or self.examination

    @cached_property
    def own_audits(self) -> list[Audit]:
        """Those of the lender's own policy on every row, with all that the examination adds."""
        if not self.adjusted:
            return []
        audits = self.auditors[ALL].audit(self.baselines["existing"], self.price(self.auditors[ALL]))
        audits = with_adjusted_gaps(audits, self.adjusted, self.thresholds)
        return with_regressions(audits, self.examination, self.thresholds) if self.examination else audits

    @cached_property
    def pairs(self) -> list[GroupPairs]:
        return list(pair_files(self.examination, self.thresholds)) if self.examination else []

    def adjusted_on(self, auditor: Auditor, policy: Policy) -> Examination:
        """Any policy's gaps after controls, on an auditor's rows. The policies share the models of membership."""
        approval = policy.rule.approval(auditor.applicants) if policy.rule.is_observed else None
        price = self.price(auditor) if policy.name == "existing" else None
        if price is None and approval is not None and auditor.rows in self._examinations:
            return self._examinations[auditor.rows].of_policy(approval)
        found = Examination(self.study, samples_of(auditor.portfolio, approval, price, self.controls), self._check)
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
