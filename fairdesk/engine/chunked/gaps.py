"""The gaps after controls of a large file: the models are fitted on its sample, and their residuals summed over all."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain

import numpy as np
import pandas as pd

from fairdesk.engine.chunked.aggregate import ChunkScanner, Origin
from fairdesk.engine.chunked.sample import Chances, Drawn, customers_of
from fairdesk.engine.chunked.stages import Group, Stage, StageReader, StageRows
from fairdesk.engine.data.membership import Estimated
from fairdesk.engine.data.split import Hashes, row_hashes
from fairdesk.engine.data.table import Codes, Floats, Table
from fairdesk.engine.examination.cross_fitting import CrossFit, Lines, cross_fit, splits_for
from fairdesk.engine.examination.features import Feature, encode, features_of
from fairdesk.engine.examination.membership_fit import MembershipFit, SideFit, fit_membership
from fairdesk.engine.examination.sample import Target
from fairdesk.engine.examination.sums import Sides, Sums, row_terms, too_few
from fairdesk.engine.i18n import say
from fairdesk.engine.measure.counts import shares_by
from fairdesk.engine.measure.intervals import Estimate

BUCKETS = 4096
Gaps = dict[tuple[Stage, Group], Estimate]
Check = Callable[[], None]


@dataclass(frozen=True, eq=False)
class _Membership:
    """The group's odds in the file are `odds` times those in the sample, where it was drawn more or less often."""

    fit: MembershipFit
    odds: float

    def predict(self, lines: Lines) -> Floats:
        chance = self.fit.predict(lines, _go_on)
        return chance * self.odds / (chance * self.odds + 1 - chance)


@dataclass(frozen=True, eq=False)
class _Models:
    """One stage's. They hold no row, so they travel lightly to a cluster."""

    controls: tuple[str, ...]
    features: list[Feature]
    outcome: CrossFit
    memberships: dict[Group, _Membership]


@dataclass(frozen=True, eq=False)
class _Totals:
    """A customer's rows may lie in several parts, and the squares of its sums do not add up over those.

    So where customers repeat, each is put in one of many `buckets`, with a random sign. The squares of the buckets
    estimate those of the customers, with no bias and to about 2% (the count sketch of Charikar et al. 2002).
    """

    sums: Sums
    buckets: Floats | None

    def __add__(self, other: "_Totals") -> "_Totals":
        buckets = None if self.buckets is None or other.buckets is None else self.buckets + other.buckets
        return _Totals(self.sums + other.sums, buckets)

    def estimate(self) -> Estimate:
        if self.buckets is None:
            return self.sums.estimate()
        uv, vv, null = self.buckets
        squares = [each.sum(axis=1) for each in (uv**2, uv * vv, vv**2, null**2)]
        moments = np.array([*self.sums.moments[:2], *squares])
        return replace(self.sums, moments=moments, customers=float(np.count_nonzero(vv[0]))).estimate()


def gaps_in_parts(
    reader: StageReader,
    controls: Mapping[Target, tuple[str, ...]],
    chances: Chances,
    sample: Drawn,
    scanner: ChunkScanner,
) -> Gaps:
    """For every group that has enough applicants, with its reference, in every stage that has controls."""
    stages = [(stage, found) for stage, found in reader.stages(sample.table) if controls.get(stage[0])]
    scanner.progress.begin(say("task.fitting_sample"), len(stages))
    models = {}
    for stage, found in stages:
        models[stage] = _fitted(reader, stage, controls[stage[0]], chances[stage], sample, found, scanner)
        scanner.progress.advance()
    if not (models := {stage: each for stage, each in models.items() if each.memberships}):
        return {}
    repeated = not pd.Index(sample.customers[sample.customers > 0]).is_unique
    work, totals = partial(_summed, reader, models, repeated), dict[tuple[Stage, Group], _Totals]()
    for part in scanner.each(say("task.after_controls"), list(sample.table.columns), work):
        totals |= {cell: totals[cell] + new if cell in totals else new for cell, new in part.items()}
    return {cell: each.estimate() for cell, each in totals.items()}


def _fitted(
    reader: StageReader,
    stage: Stage,
    controls: tuple[str, ...],
    chances: dict[Group | None, float],
    sample: Drawn,
    found: StageRows,
    scanner: ChunkScanner,
) -> _Models:
    draws, check = sample.draws[found.rows], scanner.progress.check
    even = np.flatnonzero(draws < chances[None])
    # All the stage's rows name the levels and ranks, so that those of a small group are not lost.
    features = features_of([sample.table.column(name).take(found.rows) for name in controls], found.weight)
    lines = _lines(reader, sample.table, sample.customers, found, controls, features)
    splits = splits_for(found.weight)
    drawn = {group: places[draws[places] < chances[group]] for group, places in found.groups.items()}
    memberships, known = {}, dict[str, SideFit]()
    weights = reader.weights(stage, reader.probabilities(sample.table), found.rows[even])
    for group, _, _, member in _estimated_pairs(reader, weights, weights):
        # A side that the sample cannot tell has no model, and so no gap.
        sides = shares_by(Estimated.of(member), found.weight[even], found.weight[even])
        if all(side.is_measurable for side in sides):
            memberships[group] = _Membership(
                fit_membership(features, lines.take(even), member, splits, check, known)[0], 1.0
            )
    for group, reference, rows, member in _pairs(reader, drawn, drawn):
        if not too_few((group[1], reference[1]), member @ found.weight[rows]):
            fit = fit_membership(features, lines.take(rows), member, splits, check, known)[0]
            memberships[group] = _Membership(fit, chances[reference] / chances[group])
    outcome = cross_fit(features, lines.take(even), found.values[even], stage[0] != "price", splits, check)[0]
    return _Models(controls, features, outcome, memberships)


def _summed(
    reader: StageReader, models: dict[Stage, _Models], repeated: bool, chunk: Table, origin: Origin
) -> dict[tuple[Stage, Group], _Totals]:
    customers, totals = customers_of(origin, chunk.rows, reader.study.seed), {}
    probabilities = reader.probabilities(chunk)
    for stage, found in reader.stages(chunk):
        if (own := models.get(stage)) is None:
            continue
        lines = _lines(reader, chunk, customers, found, own.controls, own.features)
        expected = own.outcome.predict(lines, _go_on)
        estimated = _estimated_pairs(reader, own.memberships, reader.weights(stage, probabilities, found.rows))
        for group, reference, rows, member in chain(_pairs(reader, own.memberships, found.groups), estimated):
            values, weight = found.values[rows], found.weight[rows]
            sides = Sides.of(stage[0], (group[1], reference[1]), member, weight, values, expected[:, rows].mean(axis=0))
            u, e = values - expected[:, rows], own.memberships[group].predict(lines.take(rows))
            buckets = None
            if repeated:
                keys = np.where(customers > 0, customers, origin.places(chunk.rows, reader.study.seed))
                buckets = _in_buckets(u, member, e, weight, keys[found.rows[rows]])
            totals[stage, group] = _Totals(Sums.of(sides, u, member, e, weight, None), buckets)
    return totals


def _pairs(
    reader: StageReader, groups: Iterable[Group], places: dict[Group, Codes]
) -> Iterator[tuple[Group, Group, Codes, Floats]]:
    """Each group with its reference, the places of both, and their weights in each."""
    for group in groups:
        reference = group[0], reader.references[group[0]]
        own, other = (places.get(each, np.empty(0, np.intp)) for each in (group, reference))
        if group != reference and len(rows := np.concatenate([own, other])):
            yield group, reference, rows, np.repeat(np.eye(2), [len(own), len(other)], axis=1)


def _estimated_pairs(
    reader: StageReader, groups: Iterable[Group], weights: dict[Group, Floats]
) -> Iterator[tuple[Group, Group, Codes, Floats]]:
    """As `_pairs`, for the groups that have `weights`."""
    for group in groups:
        if group in weights and group != (reference := (group[0], reader.references[group[0]])):
            yield group, reference, np.arange(len(weights[group])), np.array([weights[group], weights[reference]])


def _lines(
    reader: StageReader,
    table: Table,
    customers: Hashes,
    found: StageRows,
    controls: tuple[str, ...],
    features: list[Feature],
) -> Lines:
    """A row has the same key in the sample and in its part, so the model that predicts it is one that never saw it."""
    columns, keys = [table.column(name).take(found.rows) for name in controls], customers[found.rows]
    if not keys.all():
        by_name = sorted(columns, key=lambda column: column.name)
        keys = np.where(keys > 0, keys, row_hashes(by_name, len(keys), reader.study.seed))
    return Lines(encode(features, columns, len(keys)), keys, found.weight)


def _in_buckets(u: Floats, member: Floats, e: Floats, weight: Floats, customers: Hashes) -> Floats:
    """The terms of `Sums`, for each split. A line of weight 3 is three such customers."""
    buckets = (customers % np.uint64(BUCKETS)).astype(np.intp)
    signed = np.sqrt(weight) * np.where(customers >> np.uint64(63), -1, 1)
    terms = row_terms(u, member, e, weight)
    return np.array([[np.bincount(buckets, signed * split, BUCKETS) for split in each] for each in terms])


def _go_on() -> None:
    """A part is short work, and is not interrupted."""
