"""The steps of a study, in order. The window, the command line and the Python API all come through here."""

from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from typing import Any

from threadpoolctl import threadpool_limits

from fairdesk.engine.analyses.analysis import Analysis
from fairdesk.engine.analyses.registry import ANALYSES
from fairdesk.engine.audit.baselines import with_baseline
from fairdesk.engine.audit.context import RunContext, prepare
from fairdesk.engine.audit.results import Results
from fairdesk.engine.audit.results_builder import ResultsBuilder
from fairdesk.engine.audit.rows import StudyRows
from fairdesk.engine.audit.what_if import with_what_ifs
from fairdesk.engine.base import CancelledError, Progress, say
from fairdesk.engine.base.progress import ahead
from fairdesk.engine.large_files.audit import audit_in_chunks, chunks_to_audit
from fairdesk.engine.policies.baselines import trained_policies
from fairdesk.engine.policies.models.cluster import runner_at
from fairdesk.engine.policies.models.store import ModelStore, Runner, ThreadRunner
from fairdesk.engine.portfolio.young_loans import NoDefaultsError, audit_alone
from fairdesk.engine.reading.loading import study_table
from fairdesk.engine.reading.table import Table
from fairdesk.engine.remedies.registry import chosen_methods
from fairdesk.engine.stats.stages import have_controls
from fairdesk.engine.study import Study


@dataclass(frozen=True, eq=False)
class Run:
    """A finished run.

    `rows` serve whatever needs the applicants after the run. A file that was read in chunks leaves none.
    """

    results: Results
    rows: StudyRows | None


def run_study(study: Study, *, cluster: str | None = None) -> Results:
    """Do all that the study says. Raises FairDeskError where the study or its data is at fault.

    `cluster` is the address of a Dask scheduler, to whose workers the applicants' rows are then sent.
    """
    with runner_at(cluster) as runner:
        return run_from_file(study, Progress(), runner).results


def run_from_file(study: Study, progress: Progress, runner: Runner) -> Run:
    if (chunks := chunks_to_audit(study)) is not None:
        return Run(audit_in_chunks(study, chunks, runner, progress), None)
    return run(study, study_table(study, progress), progress, runner=runner)


def run(
    study: Study,
    table: Table,
    progress: Progress,
    store: ModelStore | None = None,
    runner: Runner | None = None,
    publish: Callable[[ResultsBuilder], None] | None = None,
    earlier: Run | None = None,
) -> Run:
    """Run a study on its table. What an `earlier` run found is kept, where no setting that it depends on has changed.

    `publish` is called with the raw gaps, and then as each policy is added. Once the baselines are in, cancelling
    keeps what is done.
    """
    runner = runner or ThreadRunner()
    # BLAS threads spin against the fits' own, and against any other program. Their number also moves the last digits.
    limits = threadpool_limits(1, "blas")
    try:
        methods = chosen_methods(study.repair.methods) if study.repair else []
        context = _prepare(study, table, store or ModelStore(), runner, progress).costed()
        study, baselines = context.study, [context.existing] if context.existing else []
        if study.trains:
            baselines += trained_policies(context.trainer, context.roles)
        progress.begin(say("task.measuring"))
        rows = StudyRows(context, baselines)
        if earlier and earlier.rows:
            rows.take_over(earlier.rows)
        if publish and have_controls(rows.stages):
            publish(ResultsBuilder(rows, raw=True))
        publish = publish or (lambda _: None)
        publish(builder := ResultsBuilder(rows))
        results = None
        with suppress(CancelledError):
            with ExitStack() as started:
                found = [
                    started.enter_context(ahead(partial(each.solve, rows.problem), progress))
                    if each.runs_ahead and isinstance(runner, ThreadRunner)
                    else each.solve(rows.problem)
                    for each in methods
                    if rows.problem
                ]
                for policy in chain.from_iterable(found):
                    builder.add(policy)
                    publish(builder)
            results = with_what_ifs(builder.with_choices(), builder)
            analyses = {name: _result_of(analysis, rows, earlier) for name, analysis in ANALYSES.items()}
            results = replace(results, analyses=analyses, complete=True)
        return Run(with_baseline(results or builder.results(), rows, table), rows)
    finally:
        limits.restore_original_limits()
        runner.cancel()


def _prepare(study: Study, table: Table, store: ModelStore, runner: Runner, progress: Progress) -> RunContext:
    """Where the loans are too young to learn from, the lender's own decisions can still be audited."""
    try:
        return prepare(study, table, store, runner, progress)
    except NoDefaultsError:
        if not study.existing:
            raise
    context = prepare(audit_alone(study), table, store, runner, progress)
    return replace(context, warnings=(*context.warnings, say("young.audit_alone")))


def _result_of(analysis: Analysis[Any], rows: StudyRows, earlier: Run | None) -> Any:
    name = analysis.name
    if (
        earlier
        and earlier.rows
        and name in earlier.results.analyses
        and rows.is_like(earlier.rows, analysis.depends_on)
    ):
        rows.details[name] = earlier.rows.details.get(name)
        return earlier.results.analyses[name]
    return analysis.compute(rows)
