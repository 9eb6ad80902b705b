"""The study's group rules, outcome values, and score and input distributions, for monitoring."""

from contextlib import suppress
from dataclasses import replace

from fairdesk.engine.audit.rows import StudyRows
from fairdesk.engine.data.groups import value_counts
from fairdesk.engine.data.loan_fields import BAD, read_decision
from fairdesk.engine.data.reading.notation import notations_of
from fairdesk.engine.data.roles import Role
from fairdesk.engine.data.table import Column
from fairdesk.engine.measure.stability import Bands, learn_bands
from fairdesk.engine.progress import CancelledError
from fairdesk.engine.results import MonitoringBaseline, Results

WATCHED: tuple[Role, ...] = ("input", "protected", "attribute", "score")


def with_baseline(results: Results, rows: StudyRows) -> Results:
    """A cancelled run stops here too, so it may lack the bands of some inputs and scores."""
    study, everyone = rows.study, rows.context.everyone
    table = everyone.table
    bad, refused = (study.outcome.bad if study.outcome else ()), (study.existing.refused if study.existing else ())
    if study.outcome and not bad:
        bad = tuple(value for value, _ in value_counts(table.column(study.outcome.column), everyone.outcome == BAD))
    if study.existing and study.existing.decision and not refused:
        denied = read_decision(table, study.existing)[1]
        refused = tuple(value for value, _ in value_counts(table.column(study.existing.decision), denied))
    inputs = {}
    with suppress(CancelledError):
        for name in rows.context.roles.having(*WATCHED):
            rows.context.progress.check()
            inputs[name] = learn_bands(table.columns[name], everyone.weight)
    # On the rows that a model is reported on: its scores on the fit rows are more spread out than on any new ones.
    auditor = rows.reported
    scores: dict[str, Bands] = {}
    for score in (candidate.policy.rule.score for candidate in results.candidates.values()):
        if score and score.model and score.model.digest not in scores:
            with suppress(CancelledError):
                rows.context.progress.check()
                column = Column("score", "number", score.values(auditor.applicants))
                scores[score.model.digest] = learn_bands(column, auditor.portfolio.weight)
    rules = {name: grouping.rule for name, grouping in everyone.attributes.items()}
    monitoring = MonitoringBaseline(rules, bad, refused, inputs, scores, table.layout.decimal, notations_of(table))
    provenance = replace(results.provenance, demographics_sha256=table.demographics_sha256)
    return replace(results, monitoring=monitoring, provenance=provenance)
