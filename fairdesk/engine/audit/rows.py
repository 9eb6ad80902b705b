"""The applicants' rows of a run, under its baseline policies. They are never saved, and Results holds none."""

from fairdesk.engine.audit.auditor import Auditor
from fairdesk.engine.audit.context import RunContext
from fairdesk.engine.policy.policy import Policy
from fairdesk.engine.results import ALL


class StudyRows:
    """`auditors` are by the name of their rows. `problem` is the repair's, and `notes` say what limits it."""

    def __init__(self, context: RunContext, baselines: list[Policy]) -> None:
        self.context, self.study = context, context.study
        self.baselines = {policy.name: policy for policy in baselines}
        self.base = self.baselines[self.study.base].rule
        portfolios = {ALL: context.everyone} if self.study.existing else {}
        if self.study.trains or self.study.repair:
            portfolios[context.reported] = context.test
        thresholds = {**context.profile.thresholds, **self.study.thresholds}
        self.auditors = {
            name: Auditor(name, portfolio, context.applicants(portfolio), thresholds)
            for name, portfolio in portfolios.items()
        }
        self.problem, self.notes = context.problem(self.base) if self.study.repair else (None, [])

    @property
    def reported(self) -> Auditor:
        """The auditor of the rows on which the policies are compared."""
        return self.auditors.get(self.context.reported) or self.auditors[ALL]
