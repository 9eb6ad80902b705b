"""The base policy's ROC planes and its groups if defaults cost more, and what other policies earn against it."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from fairdesk.engine.audit.auditor import Auditor
from fairdesk.engine.audit.results import ALL, TUNE, Candidate, Costing, LossScenario
from fairdesk.engine.audit.rows import StudyRows
from fairdesk.engine.policies.rule import Rule
from fairdesk.engine.portfolio.grouping import EstimatedGrouping
from fairdesk.engine.portfolio.loan_fields import GOOD, NO_OUTCOME
from fairdesk.engine.portfolio.portfolio import Portfolio
from fairdesk.engine.remedies.problem import Problem
from fairdesk.engine.remedies.roc_regions import RocPlane, roc_plane
from fairdesk.engine.remedies.unknown_outcomes import STRESS
from fairdesk.engine.stats.auc import auc
from fairdesk.engine.stats.counts import Tally
from fairdesk.engine.stats.cutoff_curve import cutoff_curves
from fairdesk.engine.stats.sizes import FEWEST_TO_JUDGE, large_groups
from fairdesk.engine.stats.swap_sets import revenue_ratio


def gini(rule: Rule, auditor: Auditor) -> float | None:
    """2 × AUC − 1, among the applicants with an outcome and a score. A large file's pooled scores give none."""
    portfolio = auditor.portfolio
    known = portfolio.outcome != NO_OUTCOME
    if "score" in portfolio.spreads or not known.any() or (ranking := rule.ranking(auditor.applicants)) is None:
        return None
    known &= ~np.isnan(ranking)
    area = auc(ranking[known], portfolio.outcome[known] == GOOD, portfolio.weight[known])
    return None if area is None else 2 * area - 1


class Earnings:
    def __init__(self, problem: Problem, auditor: Auditor) -> None:
        self._problem, self._auditor = problem, auditor
        self._base = problem.base.approval(auditor.applicants)

    def add_to(self, candidate: Candidate) -> Candidate:
        approval = candidate.policy.rule.approval(self._auditor.applicants)
        ratios = [revenue_ratio(each, approval, self._base) for each in self._costed or [self._auditor.portfolio]]
        kept = min(ratios, key=lambda each: -np.inf if each.value is None else each.value)
        means = [float(x.weight @ (approval * x.profit) / (x.weight @ x.priced)) for x in self._costed]
        return replace(candidate, kept=kept, costing=Costing(*means) if means else None)

    @cached_property
    def _costed(self) -> list[Portfolio]:
        """With the unknown outcomes at their estimate and at stressed odds, if they are costed."""
        auditor, risk = self._auditor, self._problem.risk if self._problem.costs_unknown else None
        return [risk.costed(auditor.portfolio, auditor.applicants, each) for each in (1.0, STRESS)] if risk else []


OTHER_LOSSES = (5.0, 20.0)


def roc_planes(rows: StudyRows) -> tuple[RocPlane, ...]:
    """The repaired attribute on the tune rows, where its programme is solved; the others where they are audited."""
    planes, score, problem = [], rows.base.score, rows.problem
    for name in rows.context.everyone.attributes:
        part, portfolio, applicants = rows.reported.rows, rows.reported.portfolio, rows.reported.applicants
        grouping = portfolio.attributes[name]
        sizes = dict(zip(grouping.known, grouping.membership.sums(portfolio.weight).tolist(), strict=False))
        groups = tuple(large_groups(sizes, FEWEST_TO_JUDGE))
        if problem and name == problem.gap.attribute:
            part = ALL if rows.study.split.in_sample else TUNE
            portfolio, applicants, groups = problem.tune, problem.applicants, problem.gap.groups
        grouping = portfolio.attributes[name]
        counted = Tally(portfolio, grouping.membership).count(rows.base.approval(applicants))
        counts = dict(zip(grouping.names, rows.base.mark_unseen(counted), strict=True))
        curves = {}
        # Signed weights give a ragged curve, whose hull would promise more than any cut-off can do.
        if score is not None and rows.study.outcome and not isinstance(grouping, EstimatedGrouping):
            built = cutoff_curves(portfolio, score.values(applicants), score.higher_is_better, grouping.membership)
            curves = {group: built[grouping.names.index(group)] for group in groups}
        plane = roc_plane(name, part, {group: counts[group] for group in groups}, curves)
        if plane.points or plane.curves:
            planes.append(plane)
    return tuple(planes)


def loss_scenarios(rows: StudyRows) -> tuple[LossScenario, ...]:
    score, auditor = rows.base.score, rows.reported
    if rows.study.money or rows.study.model.cutoff is not None or not (score and score.is_calibrated):
        return ()
    found = []
    for loss in OTHER_LOSSES:
        approval = (score.values(auditor.applicants) > loss / (1 + loss)).astype(np.float64)
        for name, grouping in auditor.portfolio.attributes.items():
            counts = Tally(auditor.portfolio, grouping.membership).count(approval)
            found.append(LossScenario(loss, name, dict(zip(grouping.known, counts, strict=False))))
    return tuple(found)
