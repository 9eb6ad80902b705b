"""Each policy's Gini, and its revenue against the base policy's, on the rows that are reported."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from fairdesk.engine.audit.auditor import Auditor
from fairdesk.engine.data.loan_fields import GOOD, NO_OUTCOME
from fairdesk.engine.data.portfolio import Portfolio
from fairdesk.engine.measure.ranking import auc
from fairdesk.engine.measure.revenue import revenue_ratio
from fairdesk.engine.policy.rule import Rule
from fairdesk.engine.repair.problem import Problem
from fairdesk.engine.repair.unknown_outcomes import STRESS
from fairdesk.engine.results import Candidate, Costing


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
