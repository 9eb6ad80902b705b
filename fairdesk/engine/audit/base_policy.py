"""The base policy's ROC planes and its groups if defaults cost more, and what other policies earn against it."""

from dataclasses import replace

import numpy as np

from fairdesk.engine.audit.auditor import Auditor
from fairdesk.engine.audit.results import ALL, TUNE, Candidate, Costing, LossScenario
from fairdesk.engine.audit.rows import StudyRows
from fairdesk.engine.policies.models.applicants import Applicants
from fairdesk.engine.policies.rule import Rule
from fairdesk.engine.portfolio.grouping import EstimatedGrouping
from fairdesk.engine.portfolio.loan_fields import GOOD, NO_OUTCOME
from fairdesk.engine.portfolio.membership import one_group
from fairdesk.engine.portfolio.portfolio import Portfolio
from fairdesk.engine.portfolio.unknown_outcomes import HIGH, LOW
from fairdesk.engine.reading.table import Flags, Floats
from fairdesk.engine.remedies.reach import Evidence
from fairdesk.engine.remedies.roc_regions import RocPlane, roc_plane
from fairdesk.engine.stats.auc import auc
from fairdesk.engine.stats.counts import Tally
from fairdesk.engine.stats.cutoff_curve import cutoff_curves
from fairdesk.engine.stats.sizes import FEWEST_TO_JUDGE, large_groups
from fairdesk.engine.stats.swap_sets import over_range, revenue_ratio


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
    """What each policy earns against the base, over the range of the loans that have no outcome."""

    def __init__(self, base: Rule, auditor: Auditor, evidence: Evidence | None) -> None:
        self._auditor, self._evidence, self._base = auditor, evidence, base.approval(auditor.applicants)

    def beyond(self, rule: Rule) -> Flags | None:
        return out_of_reach(rule, self._auditor.portfolio, self._auditor.applicants, self._evidence)

    def add_to(self, candidate: Candidate, approval: Floats) -> Candidate:
        rows, beyond = self._auditor.portfolio, self.beyond(candidate.policy.rule)
        kept = over_range(rows, lambda each: revenue_ratio(each, approval, self._base), beyond)
        if beyond is None or (revenue := candidate.total.revenue_per_applicant) is None:
            return replace(candidate, kept=kept)
        low, high = (Tally(rows.at_odds(end, beyond), one_group(len(rows))).count(approval)[0] for end in (LOW, HIGH))
        costing = Costing(revenue, high.revenue_per_applicant or 0.0, (low.bad_rate or 0.0, high.bad_rate or 0.0))
        share = high.share_of_approved(float(rows.weight @ (approval * beyond)))
        return replace(candidate, kept=kept, costing=costing, out_of_reach=share)


def out_of_reach(rule: Rule, rows: Portfolio, applicants: Applicants, evidence: Evidence | None) -> Flags | None:
    """The loans with no outcome that the evidence does not reach, without the inputs that the rule drops."""
    if not rows.unknown or not evidence or not evidence.floor:
        return rows.unknown.beyond if rows.unknown else None
    return rows.unknown.beyond & ~evidence.reach(rule.score).passes(applicants)


OTHER_LOSSES = (5.0, 20.0)


def roc_planes(rows: StudyRows) -> tuple[RocPlane, ...]:
    """The repaired attribute on the rows that choose, and the others on the rows that they are audited on."""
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
