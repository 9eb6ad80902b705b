"""Swap-set comparison of any two policies, after the run."""

from dataclasses import replace

from fairdesk.engine.audit.rows import StudyRows
from fairdesk.engine.measure.swap_sets import Comparison, compare_decisions
from fairdesk.engine.models.applicants import Applicants
from fairdesk.engine.policy.policy import Policy
from fairdesk.engine.progress import Progress
from fairdesk.engine.project import Project
from fairdesk.engine.results import Results


def compare_policies(rows: StudyRows, policy: Policy, against: Policy, progress: Progress) -> Comparison:
    auditor = rows.reported
    # The run's own Applicants would keep raising if the run was cancelled.
    applicants = Applicants(auditor.portfolio.table, rows.context.store.predictions, progress.check)
    new, old = (each.rule.approval(applicants) for each in (policy, against))
    return compare_decisions(policy.name, against.name, auditor.rows, auditor.portfolio, new, old)


def with_comparison(project: Project, rows: StudyRows | None, progress: Progress) -> Results | None:
    """The results, plus the chosen policy's comparison with the base if the run did not make it."""
    results, chosen = project.results, project.chosen
    if not (results and results.remedies and rows and chosen) or chosen in (*results.chosen, results.study.base):
        return results
    comparison = compare_policies(rows, results.candidates[chosen].policy, results.base.policy, progress)
    return replace(results, remedies=replace(results.remedies, comparisons=(*results.remedies.comparisons, comparison)))
