"""What the two main plots show: each method's frontier, and a policy's groups on the ROC plane."""

from dataclasses import replace
from typing import NamedTuple

from fairdesk.engine.audit.results import Audit, Candidate, Results
from fairdesk.engine.remedies.choice import TunedPolicy, frontier
from fairdesk.engine.remedies.registry import CORRECTIONS, METHODS
from fairdesk.engine.remedies.roc_regions import Point, RocPlane, roc_point, with_base


def tuned_points(results: Results) -> dict[str, Point]:
    """Each policy's gap in points and its revenue, as they were compared on the rows that choose."""
    return {
        name: (100 * each.tune.gap, TunedPolicy(each.policy, each.tune).revenue)
        for name, each in results.candidates.items()
        if each.tune and each.tune.gap is not None and each.tune.revenue_per_applicant is not None
    }


def frontiers(results: Results) -> dict[str, list[str]]:
    """By method, the policies that no other of its own beats, narrowest gap first."""
    tuned = [TunedPolicy(each.policy, each.tune) for each in results.candidates.values() if each.tune]
    return {name: found for name in METHODS if (found := frontier(x for x in tuned if x.policy.method == name))}


class RocView(NamedTuple):
    """The `plane` of a `model`, the `targets` of a correction of it, and the policy's `audit`: all on the same rows."""

    model: Candidate
    plane: RocPlane
    targets: dict[str, Point]
    audit: Audit


def roc_view(results: Results, policy: str, attribute: str) -> RocView | None:
    """A correction is shown on the model that it corrects. Only the base policy's score has its curves kept."""
    if not (plane := next((each for each in results.planes if each.attribute == attribute), None)):
        return None
    own, base = results.candidates[policy], results.base
    audit = results.audit(policy, attribute, rows=own.rows)
    if own.tune and results.remedies and results.remedies.attribute == attribute:
        audit = Audit(policy, plane.rows, None, attribute, audit.reference, own.tune.groups, ())
    counts = {group: each for group, each in audit.counts.items() if group in (*plane.points, *plane.curves)}
    if own.policy.method in CORRECTIONS:
        return RocView(base, plane, {x: point for x, each in counts.items() if (point := roc_point(each))}, audit)
    if own is not base and (own.policy.rule.score != base.policy.rule.score or audit.rows != plane.rows):
        plane = replace(plane, rows=audit.rows, curves={}, by_cutoff=None)
    plane = plane if own is base else with_base(plane, counts)
    return RocView(own, plane, {}, audit) if plane.points or plane.curves else roc_view(results, base.name, attribute)
