"""The steps of a study, in order. The window, the command line and the Python API all come through here."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace

from fairdesk.engine.data.reading import study_table
from fairdesk.engine.data.table import Table
from fairdesk.engine.judge.causes import find_causes
from fairdesk.engine.judge.ledger import Ledger
from fairdesk.engine.judge.parts_audit import audit_in_parts, parts_to_audit
from fairdesk.engine.judge.setup import prepare
from fairdesk.engine.judge.yardstick import with_yardstick
from fairdesk.engine.models.cluster import runner_at
from fairdesk.engine.models.store import ModelStore, Runner, ThreadRunner
from fairdesk.engine.policy.baselines import existing_policy, trained_policies
from fairdesk.engine.progress import CancelledError, Progress
from fairdesk.engine.repair.registry import chosen_methods
from fairdesk.engine.results import Results
from fairdesk.engine.study import Study
from fairdesk.engine.text import say


@dataclass(frozen=True, eq=False)
class Run:
    """`ledger` holds the applicants, for whatever is asked after the run."""

    results: Results
    ledger: Ledger


def run_study(study: Study, *, cluster: str | None = None) -> Results:
    """Do all that the study says. Raises FairDeskError where the study or its data is at fault.

    `cluster` is the address of a Dask scheduler, to whose workers the applicants' rows are then sent.
    """
    with runner_at(cluster) as runner:
        return run_from_file(study, Progress(), runner)


def run_from_file(study: Study, progress: Progress, runner: Runner) -> Results:
    if (parts := parts_to_audit(study)) is not None:
        return audit_in_parts(study, parts, runner, progress)
    return run(study, study_table(study, progress), progress, runner=runner).results


def run(
    study: Study,
    table: Table,
    progress: Progress,
    store: ModelStore | None = None,
    runner: Runner | None = None,
    publish: Callable[[Ledger], None] = lambda ledger: None,
) -> Run:
    """`publish` is called as each policy is entered. Once the baselines are in, cancelling keeps what is done."""
    runner = runner or ThreadRunner()
    try:
        methods = chosen_methods(study.repair.methods) if study.repair else []
        setup = prepare(study, table, store or ModelStore(), runner, progress)
        baselines = [existing_policy(study.existing, setup.everyone.table)] if study.existing else []
        if study.trains:
            baselines += trained_policies(setup.trainer, setup.roles)
        progress.begin(say("task.measuring"))
        ledger = Ledger(setup, baselines)
        publish(ledger)
        results = None
        with suppress(CancelledError):
            for method in methods:
                for policy in method(ledger.problem) if ledger.problem else ():
                    ledger.enter(policy)
                    publish(ledger)
            results = ledger.decided()
            results = replace(results, causes=find_causes(ledger), complete=True)
        return Run(with_yardstick(results or ledger.results(), ledger), ledger)
    finally:
        runner.cancel()
