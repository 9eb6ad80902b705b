"""Runs the diagnoses on the baselines."""

from fairdesk.engine.analyses.drivers import find_drivers
from fairdesk.engine.analyses.overrides import Overrides, find_overrides
from fairdesk.engine.analyses.performance import Performance, score_performance
from fairdesk.engine.analyses.proxies import find_proxies
from fairdesk.engine.audit.results_builder import ResultsBuilder
from fairdesk.engine.i18n import say
from fairdesk.engine.policy.rules import BaseRule, Recorded
from fairdesk.engine.policy.scores import passes
from fairdesk.engine.results import ALL, Causes

FEWEST_TO_LEARN_FROM = 20


def find_causes(ledger: ResultsBuilder) -> Causes:
    context = ledger.context
    performance, overrides = tuple(_performance(ledger)), tuple(_overrides(ledger))
    trainer, test = context.for_diagnosis()
    if len(trainer.fit) < FEWEST_TO_LEARN_FROM or not len(trainer.tune) or not len(test):
        return Causes(performance=performance, overrides=overrides)
    proxies, outcome_auc = find_proxies(trainer, context.roles.blind, test)
    context.progress.begin(say("task.drivers"))
    drivers = []
    for name in dict.fromkeys(name for name in ("existing", context.study.base) if name in ledger.baselines):
        rule = ledger.baselines[name].rule
        assert isinstance(rule, BaseRule)
        if found := find_drivers(trainer, name, rule, context.roles.blind, test):
            drivers.append(found)
    return Causes(tuple(proxies), outcome_auc, tuple(drivers), performance, overrides)


def _performance(ledger: ResultsBuilder) -> list[Performance]:
    found = []
    for name, policy in ledger.baselines.items():
        auditor = ledger.auditors[ALL] if name == "existing" else ledger.reporter
        if (score := policy.rule.score) is not None:
            ledger.context.progress.check()
            values = score.values(auditor.applicants)
            found += score_performance(name, auditor.rows, auditor.portfolio, values, score.higher_is_better)
    return found


def _overrides(ledger: ResultsBuilder) -> list[Overrides]:
    existing = ledger.study.existing
    rule = ledger.baselines["existing"].rule if existing else None
    if not existing or existing.cutoff is None or not isinstance(rule, Recorded) or rule.score is None:
        return []
    auditor = ledger.auditors[ALL]
    scores = rule.score.values(auditor.applicants)
    passed = passes(rule.score, scores, existing.cutoff) > 0
    return find_overrides(auditor.portfolio, rule.approval(auditor.applicants) > 0, scores, passed)
