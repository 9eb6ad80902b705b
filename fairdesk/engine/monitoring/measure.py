"""One policy on a later period's file. Nothing is trained, tuned or chosen."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import count, takewhile
from os import PathLike
from pathlib import Path

import numpy as np

from fairdesk.engine.analyses.outliers.screening import Screening, screen_units
from fairdesk.engine.audit.auditor import Auditor
from fairdesk.engine.audit.baselines import score_key
from fairdesk.engine.audit.examined_gaps import samples_of, with_adjusted_gaps, with_regressions, with_tests
from fairdesk.engine.audit.results import ALL, Audit, Results
from fairdesk.engine.base import FairDeskError, Message, Progress, naming, say
from fairdesk.engine.exhibits.phrases import lacking_score
from fairdesk.engine.monitoring.limit import (
    as_incomplete,
    as_judged,
    check_limit,
    check_pilot,
    is_examined,
    unmeasured_stages,
)
from fairdesk.engine.monitoring.period_portfolio import PeriodPortfolio, read_period
from fairdesk.engine.policies.input_checks import check_inputs, reading_notes
from fairdesk.engine.policies.models.applicants import Applicants
from fairdesk.engine.policies.rule import Policy, Rule
from fairdesk.engine.portfolio.loan_fields import NO_OUTCOME
from fairdesk.engine.portfolio.portfolio import Portfolio
from fairdesk.engine.portfolio.repeats import find_repeats
from fairdesk.engine.project.private_values import privacy_notes
from fairdesk.engine.project.project import EARLIER, Drift, GroupDrift, Period, PeriodDefinition, Project
from fairdesk.engine.reading.table import Column, Floats
from fairdesk.engine.stats.examination import Examination
from fairdesk.engine.stats.stability import Bands, shift, stability_index
from fairdesk.engine.stats.stages import have_controls
from fairdesk.engine.study.columns import declared_columns

# Thresholds on `_refusals_seen`.
MOSTLY_UNSEEN, PARTLY_UNSEEN = 0.25, 0.8


def measure_period(
    project: Project,
    data_path: str | PathLike[str],
    label: str | None = None,
    progress: Progress | None = None,
    demographics: str | PathLike[str] | None = None,
) -> Period:
    """The chosen policy, or else the audited one. A `label` that is in use replaces that period.

    `demographics` is the period's second file, for a study that had one. Keep the period with `Project.with_period`.
    """
    results, original = _monitored(project)
    path, rule, progress = Path(data_path), original.rule, progress or Progress()
    table = read_period(results, rule, path, Path(demographics) if demographics else None, progress)
    progress.begin(say("task.measuring"))
    with naming(table.file):
        applications = PeriodPortfolio(results, rule, table)
        portfolio = applications.portfolio
        applicants = Applicants(portfolio.table, check=progress.check, baseline=results.monitoring.usual)
        policy = replace(original, rule=rule.for_file(table))
        seen = _refusals_seen(policy, portfolio, applicants)
        auditor = Auditor(ALL, portfolio, applicants, results.thresholds_for(policy.name))
        # A policy that made the period's decisions has no outcomes for its refusals.
        auditor.hides_errors = seen < MOSTLY_UNSEEN
        audits, units = _examined(results, policy, auditor, applications, progress)
        # Prices and the other stages are the lender's own doing, whichever policy decides.
        own, conduct = results.audited.policy, None
        if policy.name != own.name == "existing" and is_examined(results) and applications.has(own.rule.columns()):
            auditor = Auditor(ALL, portfolio, applicants, results.thresholds_for(own.name))
            own = replace(own, rule=own.rule.for_file(table))
            conduct, units = _examined(results, own, auditor, applications, progress)
        read = [name for name, role, _ in declared_columns(results.study) if role != "personal"]
        notes = [*reading_notes(table, rule, read), *applications.notes, *filter(None, [lacking_score(results)])]
        notes += find_repeats(results.study, portfolio.table, results.provenance.roles, progress.check)[1]
        notes += check_inputs(policy.rule, applicants, portfolio.weight).notes
        drifts = tuple(_drifts(results, rule, portfolio, applicants))
        by_group = tuple(_group_drifts(results, rule, portfolio, applicants))
        pilot = check_pilot(results, policy, portfolio, applicants)
    notes += privacy_notes(project)
    if seen < PARTLY_UNSEEN:
        notes.append(say("period.refused_unseen" if seen < MOSTLY_UNSEEN else "period.refused_partly_unseen"))
    label = (label or "").strip() or default_label(project, path, table.sha256)
    notes += _duplicate_notes(project, table.sha256, label)
    earlier = [*takewhile(lambda each: each.label != label, periods_of(project))]
    # An incomplete period cures nothing.
    before = next((each for each in reversed(earlier) if not each.incomplete), earlier[0])
    if before.breached and before.policy == policy.name and before.sha256 != table.sha256:
        audits = as_judged(results, audits, before.audits)
    limit = check_limit(project, audits, units, conduct)
    # A limit needs only the policy's columns, but a fault in what the file does hold could hide any breach.
    unchecked = tuple(x for x in notes if x.kind == "export_fault" or (x.kind == "unchecked" and limit.limit is None))
    if not unchecked and limit.limit is None:
        unchecked = tuple(unmeasured_stages(results, audits))
    limit = as_incomplete(limit, applications.incomplete, unchecked)
    basis, steps = PeriodDefinition(original, results.monitoring.groups), portfolio.table.steps
    found_in = label, table.file, table.sha256, policy.name, audits
    return Period(*found_in, limit, drifts, steps, tuple(notes), basis, by_group, pilot)


def _examined(
    results: Results, policy: Policy, auditor: Auditor, applications: PeriodPortfolio, progress: Progress
) -> tuple[tuple[Audit, ...], tuple[Screening, ...]]:
    """A policy's gaps. Only the lender's own has prices, tests and units."""
    own, stages, portfolio = policy.name == "existing", applications.stages, applications.portfolio
    found = auditor.audit(policy, applications.price() if own else None)
    approval = policy.rule.approval(auditor.applicants) if policy.rule.is_observed else None
    shown = [x for x in stages.values() if not x.column or (own and portfolio.table.find(x.column) is not None)]
    found = with_tests(found, portfolio, shown, approval, results.thresholds)
    gaps = Examination(results.study, samples_of(shown, portfolio, approval), progress.check)
    units = screen_units(gaps, results.thresholds) if own and gaps.stages and applications.has_units() else ()
    # A stage that lacks a control in this period would show raw gaps.
    units = tuple(each for each in units if each.adjusted or not results.stages[each.target].controls)
    if have_controls(stages):
        found = with_adjusted_gaps(found, gaps, results.thresholds)
        found = with_regressions(found, gaps, results.thresholds) if own else found
    return tuple(replace(audit, along=()) for audit in found), units


def default_label(project: Project, path: Path, sha256: str = "") -> str:
    """The file's name. Lenders export every quarter under one name, so another file gets a number after it."""
    taken = {each.label for each in project.periods if each.sha256 != sha256}
    names = (f"{path.name} ({place})" if place > 1 else path.name for place in count(1))
    return next(name for name in names if name not in taken)


def periods_of(project: Project) -> tuple[Period, ...]:
    """The study's own period, and then the later ones. Each names the policy that it measured."""
    if project.results is None:
        return project.periods
    results, policy = _monitored(project)
    rows = results.audit(policy.name, next(iter(results.attributes))).rows
    audits = tuple(each for each in results.audits if (each.policy, each.rows) == (policy.name, rows))
    origin = results.provenance
    own = Period(None, origin.file, origin.sha256, policy.name, audits, check_limit(project, audits), (), origin.steps)
    return (own, *(_as_of_now(period, results) for period in project.periods))


def _as_of_now(period: Period, results: Results) -> Period:
    """A period from before the study was changed keeps its counts, but not the name of a policy that is now another.

    Its gaps are left out wherever they were between other groups, or against another reference.
    """
    basis, now = period.basis, results.candidates.get(period.policy)

    def is_alike(audit: Audit) -> bool:
        name, groups = audit.attribute, results.attributes.get(audit.attribute)
        same_rule = basis is None or basis.groups.get(name) == results.monitoring.groups.get(name)
        return groups is not None and same_rule and (audit.reference == groups.reference or not audit.disparities)

    if now and (basis is None or basis.policy.rule == now.policy.rule) and all(map(is_alike, period.audits)):
        return period
    audits = tuple(audit if is_alike(audit) else replace(audit, disparities=()) for audit in period.audits)
    return replace(period, policy=period.policy + EARLIER, audits=audits, notes=(say("period.earlier"), *period.notes))


def _monitored(project: Project) -> tuple[Results, Policy]:
    results = project.results
    if results is None:
        raise FairDeskError(say("period.no_results"))
    if project.chosen is not None and project.chosen not in results.candidates:
        raise FairDeskError(say("saved.no_such_policy", policy=project.chosen))
    return results, results.candidates[project.chosen or results.audited.name].policy


def _refusals_seen(policy: Policy, portfolio: Portfolio, applicants: Applicants) -> float:
    """How often refused applicants have an outcome, relative to approved ones.

    1 where that cannot be told, and for the lender's own policy, which the Auditor handles.
    """
    rule = policy.rule
    if rule.is_actual:
        return 1.0
    approval, known = rule.approval(applicants), portfolio.outcome != NO_OUTCOME
    refused = approval == approval.min()
    if approval.min() >= 1 or refused.all() or not known[~refused].any():
        return 1.0
    return float(known[refused].mean() / known[~refused].mean())


def _drifts(results: Results, rule: Rule, portfolio: Portfolio, applicants: Applicants) -> Iterator[Drift]:
    table, score, read = portfolio.table, rule.score, rule.columns()
    if score:
        used = bool(score.model) or score.column in read
        yield _drift(None, used, *_scores(results, rule, applicants), portfolio.weight)
    for name, bands in results.monitoring.inputs.items():
        if not score or name != score.column:
            yield _drift(name, name in read, bands, table.find(name), portfolio.weight)


def _scores(results: Results, rule: Rule, applicants: Applicants) -> tuple[Bands | None, Column | None]:
    """The study's bands of the rule's score, and the period's scores."""
    assert rule.score
    if not rule.score.model:
        return results.monitoring.inputs.get(key := score_key(rule.score)), applicants.table.find(key)
    scores = rule.score.values(rule.with_blanks_filled(applicants))
    column = Column("", "number", np.where(applicants.incomplete(rule.columns()), np.nan, scores))
    return results.monitoring.scores.get(rule.score.model.digest), column


def _group_drifts(results: Results, rule: Rule, portfolio: Portfolio, applicants: Applicants) -> Iterator[GroupDrift]:
    """Of the policy's score, within each declared group."""
    if not rule.score or not (by_attribute := results.monitoring.group_scores.get(score_key(rule.score))):
        return
    bands, column = _scores(results, rule, applicants)
    for attribute, groups in by_attribute.items() if column is not None else ():
        grouping = portfolio.attributes[attribute]
        for group, sizes in groups.items():
            if bands and group in grouping.names and (weight := portfolio.weight * grouping.weights(group)).any():
                found = _drift(None, True, replace(bands, sizes=sizes), column, weight)
                yield GroupDrift(attribute, group, found.psi, found.shift)


def _drift(name: str | None, used: bool, bands: Bands | None, column: Column | None, weight: Floats) -> Drift:
    if bands is None:
        return Drift(name, used, reason=say("drift.no_bands"))
    if column is None or (column.is_empty().all() and not used):
        return Drift(name, used, reason=say("drift.absent"))
    before, after = np.array(bands.sizes), bands.count(column, weight)
    missing = float(before[-1] / before.sum()), float(after[-1] / after.sum())
    return Drift(name, used, stability_index(before, after), shift(before, after), missing)


def _duplicate_notes(project: Project, sha256: str, label: str) -> Iterator[Message]:
    if project.results and sha256 == project.results.provenance.sha256:
        yield say("period.same_as_study")
    for earlier in project.periods:
        if earlier.sha256 == sha256 and earlier.label != label:
            yield say("period.same_as_earlier", label=earlier.label)
