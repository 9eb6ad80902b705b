"""The matched pairs of a whole examination, for each stage, attribute and group."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from fairdesk.engine.examination.examination import Examination
from fairdesk.engine.examination.matched_pairs import Matcher, Matches
from fairdesk.engine.examination.regression import REGRESSED
from fairdesk.engine.examination.sample import ADJUSTED, Target
from fairdesk.engine.study.schema import Metric

LEAST_MARGIN = 1e-9


@dataclass(frozen=True)
class GroupPairs:
    """`reverse` has the reference's applicants who fared worse than a like applicant of the group."""

    target: Target
    attribute: str
    group: str
    matches: Matches
    reverse: Matches


def pair_files(examination: Examination, thresholds: Mapping[Metric, float]) -> Iterator[GroupPairs]:
    """A stage with no control has no pairs. A comparator's uses are counted over all the stages and attributes."""
    samples = [examination.sample(each) for each in REGRESSED if examination.controls.get(each)]
    places = [each.portfolio.table.places_of(np.arange(len(each))) for each in samples]
    uses, reverse_uses = np.zeros((2, 1 + max((int(each.max(initial=0)) for each in places), default=0)), np.int8)
    for sample, own in zip(samples, places, strict=True):
        target = sample.target
        margin = thresholds.get(ADJUSTED[target], 0) * (1 - LEAST_MARGIN) if target == "price" else 0
        directions, expected = directions_of(examination, target), examination.expected(target)
        matcher = Matcher(
            sample, expected, directions, max(margin, LEAST_MARGIN), examination.study.seed, examination.check
        )
        used, reverse_used = uses[own], reverse_uses[own]
        for name, grouping in sample.portfolio.attributes.items():
            reference = grouping.members(grouping.reference)
            groups = {group: grouping.members(group) for group in grouping.known if group != grouping.reference}
            for group, matches in matcher.match(groups, reference, used).items():
                reverse = matcher.match({group: reference}, groups[group], reverse_used)[group]
                yield GroupPairs(target, name, group, matches, reverse)
        uses[own], reverse_uses[own] = used, reverse_used


def directions_of(examination: Examination, target: Target) -> dict[str, int]:
    """1 for each numeric control of which more is worse, and −1 otherwise, by the first regression.

    A control in bands goes by its highest band. One that the regression left out goes by its own correlation.
    """
    sample, directions = examination.sample(target), {}
    regression = min(examination.regressions(target).values(), key=lambda each: each.method is None)
    for column in (each for each in sample.controls if each.numbers is not None):
        assert column.numbers is not None
        terms = [each for each in regression.coefficients if each.label.control == column.name]
        lines = [each for each in terms if each.label.kind == "number"]
        bands = [each for each in terms if (each.label.level or "").startswith("≥")]
        slope = next((each.estimate.value for each in (*lines, *bands[::-1])), None)
        if slope is None and (known := ~np.isnan(column.numbers)).any():
            weight, values = sample.weight[known], sample.values[known]
            slope = float(weight * column.numbers[known] @ (values - np.average(values, weights=weight)))
        directions[column.name] = 1 if (slope or 0) > 0 else -1
    return directions
