"""What the window asks of a finished run's rows: any policy's drivers, and any two policies compared."""

from dataclasses import replace

from fairdesk.engine.analyses.drivers.analysis import DriverAnalysis
from fairdesk.engine.analyses.drivers.decomposition import Drivers, find_drivers
from fairdesk.engine.audit.results import Results
from fairdesk.engine.audit.rows import StudyRows
from fairdesk.engine.base import Progress
from fairdesk.engine.policies.models.applicants import Applicants
from fairdesk.engine.policies.rule import Policy
from fairdesk.engine.project.project import Project
from fairdesk.engine.stats.swap_sets import Comparison, compare_decisions


def can_be_traced(results: Results, policy: Policy) -> bool:
    """Only a remedy that is one cut-off on a model of its own: any other's decisions are not its score's."""
    rule, traced = policy.rule, {each.policy for each in DriverAnalysis.of(results)}
    is_one_cutoff = rule.common_cutoff is not None and rule.score and rule.score.model
    return bool(traced and policy.name not in traced and is_one_cutoff)


def trace(rows: StudyRows, policy: Policy) -> Drivers | None:
    sample = rows.context.for_diagnosis()
    return sample and find_drivers(sample[0], policy.name, policy.rule, rows.context.roles.blind, sample[1])


def with_drivers(results: Results, drivers: Drivers) -> Results:
    return replace(results, analyses=results.analyses | {DriverAnalysis.name: (*DriverAnalysis.of(results), drivers)})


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
