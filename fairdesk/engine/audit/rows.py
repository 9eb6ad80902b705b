"""The applicants' rows of a run, under its baseline policies. They are never saved, and Results holds none."""

from fairdesk.engine.audit.auditor import Auditor
from fairdesk.engine.audit.context import RunContext
from fairdesk.engine.audit.input_baseline import NOTABLE_SHARE, guarded_share, input_baseline
from fairdesk.engine.i18n import say
from fairdesk.engine.models.applicants import Applicants
from fairdesk.engine.policy.policy import Policy
from fairdesk.engine.results import ALL


class StudyRows:
    """`auditors` are by the name of their rows. `problem` is the repair's, and `notes` are its warnings.

    The auditors' applicants have the `usual` values, so that a policy is judged as it will decide once it is saved.
    """

    def __init__(self, context: RunContext, baselines: list[Policy]) -> None:
        self.context, self.study = context, context.study
        self.baselines = {policy.name: policy for policy in baselines}
        self.base = self.baselines[self.study.base].rule
        portfolios = {ALL: context.everyone} if self.study.existing else {}
        if self.study.trains or self.study.repair:
            portfolios[context.reported] = context.test
        thresholds = {**context.profile.thresholds, **self.study.thresholds}
        self.usual = input_baseline(context)
        shared = context.store.predictions, context.progress.check, self.usual
        self.auditors = {
            name: Auditor(name, portfolio, Applicants(portfolio.table, *shared), thresholds)
            for name, portfolio in portfolios.items()
        }
        self.problem, self.notes = context.problem(self.base) if self.study.repair else (None, [])
        if (share := guarded_share(self.base, self.reported)) >= NOTABLE_SHARE:
            self.notes.append(say("apply.guarded_in_study", share=share))

    @property
    def reported(self) -> Auditor:
        """The auditor of the rows on which the policies are compared."""
        return self.auditors.get(self.context.reported) or self.auditors[ALL]
