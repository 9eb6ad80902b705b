"""The base policy at any cut-off, from cumulative sums: no row is read again."""

from dataclasses import replace

import numpy as np

from fairdesk.engine.analyses.registry import ANALYSES
from fairdesk.engine.audit.auditor import slices
from fairdesk.engine.audit.cautions import unknown_outcomes
from fairdesk.engine.audit.context import prepare
from fairdesk.engine.audit.results import Audit, Candidate, Results
from fairdesk.engine.audit.rows import StudyRows
from fairdesk.engine.base import Progress
from fairdesk.engine.policies.models.cluster import runner_at
from fairdesk.engine.policies.models.store import ModelStore
from fairdesk.engine.policies.rule import Policy
from fairdesk.engine.policies.rules import Cutoff
from fairdesk.engine.policies.scores import Score
from fairdesk.engine.reading.table import Table
from fairdesk.engine.remedies.roc_regions import with_base
from fairdesk.engine.stats.counts import Counts, total
from fairdesk.engine.stats.cutoff_curve import CutoffCurve, cutoff_curves, overall_curve

STOPS = 400

_OF_THE_OLD_CUTOFF = {name for name, each in ANALYSES.items() if each.page == "examination"}


class Slider:
    """The figures behind the cut-off slider.

    `stops` are the available cut-offs, ascending, at evenly spaced quantiles of the score. `setting` is the study's key
    for this cut-off. It is None where the lender's recorded decisions are the base: no cut-off can change those, so the
    slider shows a policy beside them.
    """

    def __init__(self, rows: StudyRows, results: Results, score: Score) -> None:
        self.rows, self._results, self._score = rows, results, score
        base = results.base
        existing = base.name == "existing"
        self.setting = None if base.policy.rule.is_record else ("existing" if existing else "model", "cutoff")
        # If the refused have no outcome, error rates cannot be measured at any cut-off.
        self._unseen = base.total.unseen if base.total.unknown_refused else None
        self.is_probability = score.model is not None and not score.card
        lender = results.study.existing
        self.start = lender.cutoff if existing and lender else base.policy.rule.common_cutoff
        measured = {audit.rows for audit in results.audits if audit.policy == base.name}
        self._auditors = [auditor for part, auditor in rows.auditors.items() if part in measured]
        self._curves = {}
        for auditor in self._auditors:
            values, higher = score.values(auditor.applicants), score.higher_is_better
            for membership in auditor.memberships:
                rows.context.progress.check()
                self._curves[membership] = cutoff_curves(auditor.portfolio, values, higher, membership)
        everyone = overall_curve(auditor.portfolio, values, higher)
        ranks = np.unique(np.linspace(0, len(everyone.scores), STOPS).astype(np.intp))[1:-1]
        self.stops = sorted({*map(everyone.cutoff, ranks.tolist()), *([] if self.start is None else [self.start])})
        problem = rows.problem
        self._tune = problem.curves(score.values(problem.applicants), higher) if problem else {}

    def at(self, cutoff: float, segment: str | None = None) -> tuple[Results, str]:
        """The results with that cut-off, and the name of the policy that has it.

        Of the segments only the one asked for is measured, and gaps within controls are left out, since they need rows.
        """
        results, base, problem = self._results, self._results.base, self.rows.problem
        if self.setting:
            policy = replace(base.policy, rule=Cutoff(self._score, cutoff, is_actual=base.name == "existing"))
        else:
            policy = Policy("what_if", cutoff, "none", Cutoff(self._score, cutoff))
        audits = self._audits(policy, cutoff, segment)
        overall = {audit.attribute: audit for audit in audits if audit.segment is None and audit.rows == base.rows}
        everyone = total(next(iter(overall.values())).counts.values())
        candidate = Candidate(policy, base.rows, everyone, out_of_reach=everyone.share_of_approved(everyone.beyond))
        candidate = replace(candidate, cautions=tuple(unknown_outcomes(candidate)))
        points = {name: audit.known for name, audit in overall.items()}
        if problem:
            gap = problem.gap.estimate(overall[problem.gap.attribute].counts)
            tune = problem.at_cutoff(self._tune, cutoff, policy.rule)
            if self.setting and 0 <= tune.too_tight < 1:
                margin = problem.gap.least_margin(tune.counts[problem.gap.attribute])
                tune = replace(tune, too_tight=min(margin, 0.999))
            candidate, points[problem.gap.attribute] = replace(candidate, gap=gap, tune=tune), tune.groups
        moved = replace(
            results,
            candidates=results.candidates | {policy.name: candidate},
            audits=(*audits, *(audit for audit in results.audits if audit.policy != policy.name)),
            analyses={name: x for name, x in results.analyses.items() if name not in _OF_THE_OLD_CUTOFF},
            planes=tuple(with_base(each, points[each.attribute]) if self.setting else each for each in results.planes),
        )
        return moved, policy.name

    def _audits(self, policy: Policy, cutoff: float, segment: str | None) -> list[Audit]:
        audits = []
        for auditor in self._auditors:
            for breakdown in auditor.breakdowns:
                wanted = None if breakdown.segments == (None,) else segment
                if wanted not in breakdown.segments:
                    continue
                width, place = len(breakdown.grouping.names), breakdown.segments.index(wanted)
                counts = self._counts(self._curves[breakdown.membership][place * width : (place + 1) * width], cutoff)
                (audit,) = auditor.from_counts(policy, replace(breakdown, segments=(wanted,)), counts)
                before = self._results.audit(self._results.study.base, audit.attribute, wanted, audit.rows)
                smd = (each for each in before.disparities if each.metric == "smd")
                audit = replace(audit, disparities=(*audit.disparities, *smd))
                if wanted is None and (bands := auditor.bands.get(audit.attribute)):
                    counts = self._counts(self._curves[bands.membership], cutoff)
                    audit = replace(audit, along=slices(policy.rule, bands, counts))
                audits.append(audit)
        return audits

    def _counts(self, curves: list[CutoffCurve], cutoff: float) -> list[Counts]:
        return [replace(curve.at(cutoff), unseen=self._unseen) for curve in curves]


def slider_for(rows: StudyRows, results: Results) -> Slider | None:
    """None where the base policy has no score to cut."""
    slider = Slider(rows, results, score) if (score := rows.base.score) else None
    return slider if slider and len(slider.stops) > 1 else None


def reopened_slider(results: Results, table: Table, progress: Progress) -> Slider | None:
    """For a saved project whose data is at hand. Its own policies are used, and only their folds are trained again."""
    if not results.base.policy.rule.score:
        return None
    with runner_at(None) as runner:
        baselines = [each.policy for each in results.candidates.values() if each.policy.setting is None]
        context = prepare(results.study, table, ModelStore(), runner, progress).costed()
        return slider_for(StudyRows(context, baselines), results)
