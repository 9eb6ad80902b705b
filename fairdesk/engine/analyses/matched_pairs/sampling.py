"""Which of the matched pairs are to be read: those behind the findings, or those that the study names."""

from collections.abc import Iterator, Sequence

import numpy as np

from fairdesk.engine.analyses.focal_points.analysis import FocalPointAnalysis
from fairdesk.engine.analyses.matched_pairs.matching import GroupPairs, MatchedPair, Matcher
from fairdesk.engine.analyses.outliers.analysis import OutlierAnalysis
from fairdesk.engine.audit.results import Results
from fairdesk.engine.stats.examination import Examination
from fairdesk.engine.study.cells import cell_key
from fairdesk.engine.study.schema import Review

_PLACE = ("stage", "attribute", "group", "segment", "by", "unit")


def reviewable(results: Results) -> list[tuple[Review, bool]]:
    """Each focal point against a group and each unit, at a stage that has pairs, and whether it is material."""
    points = [x for x in FocalPointAnalysis.of(results) if x.adjusted and (x.adjusted.value or 0) > 0 and not x.allowed]
    points += [x for x in FocalPointAnalysis.of(results) if x not in points and x.segment is None]
    whole = {(x.stage, x.attribute, x.group) for x in points if x.segment is None and x.finding == "material"}
    found = []
    for x in points:
        is_against = x.finding == "material" and (x.tested.value or 0) > 0 and not x.allowed
        is_new = not x.segment or (x.stage, x.attribute, x.group) not in whole
        place = Review(stage=x.stage, attribute=x.attribute, group=x.group, segment=x.segment)
        found.append((place, is_against and is_new))
    found += [
        (Review(stage=x.target, attribute=x.attribute, group=x.group, by=x.by, unit=unit.name), unit.stands_out)
        for x in OutlierAnalysis.of(results)
        for unit in x.units
        if unit.gap > unit.others
    ]
    stages = [name for name, stage in results.stages.items() if stage.controls and stage.regression]
    return sorted((each for each in found if each[0].stage in stages), key=lambda each: not each[1])


def picked(results: Results) -> list[Review]:
    """What the study's `review` names. What it leaves open is filled in from the material findings, or the first."""
    review, offered = results.study.review, reviewable(results)
    named = {key: value for key in _PLACE if (value := getattr(review, key)) is not None}
    within: dict[str, str] = {key: named.pop(key) for key in ("segment", "by", "unit") if key in named}
    fitting = [
        (each, material)
        for each, material in offered
        if all(cell_key(getattr(each, key)) == cell_key(value) for key, value in named.items())
        if not ((named or within) and (each.by or (each.segment and (within or "group" in named))))
    ]
    chosen = [each for each, material in fitting if material] or [each for each, _ in fitting[:1]]
    return [each.model_copy(update=within) for each in chosen]


def sampled_pairs(
    results: Results, examination: Examination, matched: Sequence[GroupPairs]
) -> Iterator[tuple[GroupPairs, MatchedPair]]:
    """The most unexpected pairs of each. A unit's are both its own, and are searched for anew."""
    review, seen = results.study.review, set[tuple[str, int]]()
    for each in picked(results):
        own = next(x for x in matched if (x.target, x.attribute, x.group) == (each.stage, each.attribute, each.group))
        sample = examination.sample(own.target)
        portfolio, among = sample.portfolio, np.ones(len(sample), bool)
        for name, value in ((results.study.data.segment, each.segment), (each.by, each.unit)):
            if name and value is not None:
                among &= portfolio.table.column(name, "review.by").is_among([value])
        pairs = own.matches.pairs
        if each.by or review.within:
            grouping = portfolio.attributes[own.attribute]
            matcher = Matcher(examination, own.target, results.thresholds, review.within)
            sides = {own.group: grouping.members(own.group) & among}, grouping.members(grouping.reference) & among
            pairs = matcher.match(*sides, np.zeros(len(sample), np.int8))[own.group].pairs
        for pair in [x for x in pairs if among[x.row] and (own.target, x.row) not in seen][: review.size]:
            seen.add((own.target, pair.row))
            yield own, pair
