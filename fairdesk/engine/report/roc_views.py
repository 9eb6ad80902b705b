"""A policy's groups on the ROC plane of its model, as the plot, its sentence and its table show them."""

from dataclasses import replace
from typing import NamedTuple

from fairdesk.engine.audit.results import Audit, Candidate, Results
from fairdesk.engine.exhibits.exhibit import Focus
from fairdesk.engine.remedies.registry import CORRECTIONS
from fairdesk.engine.remedies.roc_regions import Point, RocPlane, roc_point, with_base


class RocView(NamedTuple):
    """The `plane` of a `model`, the `targets` of a correction of it, and the policy's `audit`: all on the same rows."""

    model: Candidate
    plane: RocPlane
    targets: dict[str, Point]
    audit: Audit


def roc_views(results: Results, focus: Focus) -> list[RocView]:
    """That of the selected policy or, if its error rates are unknown, of the base; or else those of both models."""
    planes = [each for each in results.planes if each.attribute == focus.attribute]
    both = focus.both_models and "full" in results.candidates
    names = ("full", "blind") if both else (focus.policy, results.base.name)
    views = (_view(results, results.candidates[name], plane) for plane in planes for name in names)
    return [each for each in views if each.plane.points or each.plane.curves][: 1 + both]


def _view(results: Results, own: Candidate, plane: RocPlane) -> RocView:
    """A correction is shown on the model that it corrects. Only the base policy's score has its curves kept."""
    audit = results.audit(own.name, plane.attribute, rows=own.rows)
    if own.tune and results.remedies and results.remedies.attribute == plane.attribute:
        audit = Audit(own.name, plane.rows, None, plane.attribute, audit.reference, own.tune.groups, ())
    counts = {group: each for group, each in audit.counts.items() if group in (*plane.points, *plane.curves)}
    if own.policy.method in CORRECTIONS:
        return RocView(results.base, plane, {x: at for x, each in counts.items() if (at := roc_point(each))}, audit)
    if own.policy.rule.score != results.base.policy.rule.score or audit.rows != plane.rows:
        plane = replace(plane, rows=audit.rows, curves={}, by_cutoff=None)
    return RocView(own, plane if own is results.base else with_base(plane, counts), {}, audit)
