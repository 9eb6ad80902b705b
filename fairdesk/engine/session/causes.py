"""The drivers of any policy's gaps, after the run."""

from dataclasses import replace

from fairdesk.engine.analyses.drivers import ANALYSIS
from fairdesk.engine.analyses.gap_decomposition import Drivers, find_drivers
from fairdesk.engine.audit.rows import StudyRows
from fairdesk.engine.policy.policy import Policy
from fairdesk.engine.results import Results


def can_be_traced(results: Results, policy: Policy) -> bool:
    """Only a remedy that is one cut-off on a model of its own: any other's decisions are not its score's."""
    rule, traced = policy.rule, {each.policy for each in ANALYSIS.of(results)}
    return bool(
        traced and policy.name not in traced and rule.common_cutoff is not None and rule.score and rule.score.model
    )


def trace(rows: StudyRows, policy: Policy) -> Drivers | None:
    sample = rows.context.for_diagnosis()
    return sample and find_drivers(sample[0], policy.name, policy.rule, rows.context.roles.blind, sample[1])


def with_drivers(results: Results, drivers: Drivers) -> Results:
    return replace(results, analyses=results.analyses | {ANALYSIS.name: (*ANALYSIS.of(results), drivers)})
