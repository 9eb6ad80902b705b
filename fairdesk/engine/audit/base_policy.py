"""The base policy's ROC planes, and its groups if defaults cost more."""

import numpy as np

from fairdesk.engine.audit.rows import StudyRows
from fairdesk.engine.data.grouping import EstimatedGrouping
from fairdesk.engine.measure.counts import Tally
from fairdesk.engine.measure.cutoff_curve import cutoff_curves
from fairdesk.engine.measure.sizes import FEWEST_TO_JUDGE, large_groups
from fairdesk.engine.repair.roc_regions import RocPlane, roc_plane
from fairdesk.engine.results import ALL, TUNE, LossScenario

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
