"""The base policy at any cut-off, from cumulative sums: no row is read again."""

from dataclasses import replace

import numpy as np

from fairdesk.engine.audit.auditor import slices
from fairdesk.engine.audit.results_builder import ResultsBuilder
from fairdesk.engine.i18n import say
from fairdesk.engine.measure.counts import total
from fairdesk.engine.measure.criteria import gap_estimate
from fairdesk.engine.measure.cutoff_curve import cutoff_curves, overall_curve
from fairdesk.engine.policy.policy import Policy
from fairdesk.engine.policy.rules import Cutoff, Recorded, mark_unseen
from fairdesk.engine.policy.scores import ModelScore, Score
from fairdesk.engine.repair.roc_regions import with_base
from fairdesk.engine.results import Audit, Candidate, Results

STOPS = 400


class Slider:
    """`stops` are the cut-offs on offer, in rising order, spread evenly over the scores.

    `setting` is the study's key for this cut-off. It is None where the lender's recorded decisions are the base:
    no cut-off can change those, so the slider shows a policy beside them.
    """

    def __init__(self, ledger: ResultsBuilder, results: Results, score: Score) -> None:
        self._ledger, self._results, self._score = ledger, results, score
        base = results.base
        self.setting = (
            None
            if isinstance(base.policy.rule, Recorded)
            else ("existing" if base.name == "existing" else "model", "cutoff")
        )
        # Where the refused have no outcome, error rates at another cut-off would be as false as at the lender's own.
        self._unseen = base.total.unseen if base.total.unknown_refused else None
        self.is_chance = isinstance(score, ModelScore)
        self.start = (
            results.study.existing.cutoff if base.name == "existing" and results.study.existing else base.policy.cutoff
        )
        measured = {audit.rows for audit in results.audits if audit.policy == base.name}
        self._auditors = [auditor for rows, auditor in ledger.auditors.items() if rows in measured]
        self._curves = {}
        for auditor in self._auditors:
            values, higher = score.values(auditor.applicants), score.higher_is_better
            cuts = [(cells, cells.codes, cells.size) for cells in auditor.cells]
            for cut, codes, size in [
                *cuts,
                *((each, each.codes, len(each.bounds) + 1) for each in auditor.slicings.values()),
            ]:
                ledger.context.progress.check()
                self._curves[id(cut)] = cutoff_curves(auditor.portfolio, values, higher, codes, size)
        everyone = overall_curve(auditor.portfolio, values, higher)
        ranks = np.unique(np.linspace(0, len(everyone.scores), STOPS).astype(np.intp))[1:-1]
        self.stops = sorted({*map(everyone.cutoff, ranks.tolist()), *([] if self.start is None else [self.start])})
        self._tune = ledger.problem.curves(score) if ledger.problem else {}

    def at(self, cutoff: float, segment: str | None = None) -> tuple[Results, str]:
        """The results with that cut-off, and the name of the policy that has it.

        Of the segments only the one asked for is measured, and gaps within controls are left out, since they need rows.
        """
        results, base, problem = self._results, self._results.base, self._ledger.problem
        if self.setting:
            policy = replace(base.policy, rule=Cutoff(self._score, cutoff, recorded=base.name == "existing"))
        else:
            policy = Policy("what_if", cutoff, "none", Cutoff(self._score, cutoff))
        audits = self._audits(policy, cutoff, segment)
        overall = {audit.attribute: audit for audit in audits if audit.segment is None and audit.rows == base.rows}
        candidate = Candidate(policy, base.rows, total(next(iter(overall.values())).counts.values()))
        if self._unseen:
            candidate = replace(candidate, cautions=(say("limit.learnt_on_approved"),))
        points = {name: audit.known for name, audit in overall.items()}
        if problem:
            counts = overall[problem.attribute].counts
            gap = gap_estimate(problem.repair.criterion, {group: counts[group] for group in problem.groups})
            tune = problem.standing(mark_unseen(policy.rule, [curve.at(cutoff) for curve in self._tune.values()]))
            candidate, points[problem.attribute] = replace(candidate, gap=gap, tune=tune), tune.groups
        moved = replace(
            results,
            candidates=results.candidates | {policy.name: candidate},
            audits=(*audits, *(audit for audit in results.audits if audit.policy != policy.name)),
            planes=tuple(with_base(each, points[each.attribute]) if self.setting else each for each in results.planes),
        )
        return moved, policy.name

    def _audits(self, policy: Policy, cutoff: float, segment: str | None) -> list[Audit]:
        audits = []
        for auditor in self._auditors:
            for cells in auditor.cells:
                wanted = None if cells.segments == (None,) else segment
                if wanted not in cells.segments:
                    continue
                width, place = len(cells.grouping.names), cells.segments.index(wanted)
                counts = [each.at(cutoff) for each in self._curves[id(cells)][place * width : (place + 1) * width]]
                counts = [replace(each, unseen=self._unseen) for each in counts]
                (audit,) = auditor.from_counts(policy, replace(cells, segments=(wanted,)), counts)
                before = self._results.audit(self._results.study.base, audit.attribute, wanted, audit.rows)
                audit = replace(
                    audit,
                    disparities=(*audit.disparities, *(each for each in before.disparities if each.metric == "smd")),
                )
                if wanted is None and (slicing := auditor.slicings.get(audit.attribute)):
                    counts = [replace(each.at(cutoff), unseen=self._unseen) for each in self._curves[id(slicing)]]
                    along = slices(policy.rule, slicing, counts)
                    audit = replace(audit, along=along)
                audits.append(audit)
        return audits


def slider_for(ledger: ResultsBuilder, results: Results) -> Slider | None:
    """None where the base policy has no score to cut."""
    slider = Slider(ledger, results, score) if (score := ledger.base.score) else None
    return slider if slider and len(slider.stops) > 1 else None
