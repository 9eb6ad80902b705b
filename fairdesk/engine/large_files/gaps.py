"""The gaps after controls of a large file: the models are fitted on its sample, and their residuals summed over all."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any, get_args

import numpy as np
import pandas as pd

from fairdesk.engine.audit.control_screening import ScreenedControls, screen_controls, with_usable_tests
from fairdesk.engine.audit.examined_gaps import KnownGaps, samples_of
from fairdesk.engine.audit.leaks import keep_out_leaks
from fairdesk.engine.base import Progress, say
from fairdesk.engine.large_files.aggregate import ChunkScanner, Origin
from fairdesk.engine.large_files.sample import Drawn, Group, StageReader, StageRows, customers_of, draw_sample
from fairdesk.engine.portfolio.membership import Estimated
from fairdesk.engine.portfolio.portfolio import Portfolio, prepare_portfolio
from fairdesk.engine.portfolio.split import Hashes, row_hashes
from fairdesk.engine.reading.table import Codes, Floats, Table
from fairdesk.engine.stats.counts import shares_by
from fairdesk.engine.stats.cross_fitting import Lines, splits_for
from fairdesk.engine.stats.examination import Place
from fairdesk.engine.stats.features import encode, features_of
from fairdesk.engine.stats.intervals import Estimate
from fairdesk.engine.stats.stage_models import Pair, StageModels, Sums, too_few
from fairdesk.engine.stats.stages import have_controls, stages_of
from fairdesk.engine.study import Study
from fairdesk.engine.study.columns import Leak
from fairdesk.engine.study.profile import Profile
from fairdesk.engine.study.schema import Split, Training

Cell = tuple[Place, Group]


def examine_in_parts(
    study: Study, profile: Profile, pooled: Table, everyone: Portfolio, scanner: ChunkScanner
) -> tuple[KnownGaps, ScreenedControls, dict[str, Leak]]:
    """The gaps after controls, and what screening found. `everyone` are the used rows of the `pooled` file."""
    tested = with_usable_tests(ScreenedControls(), study, everyone)
    reader, check = StageReader.of(study, pooled, everyone, tested.tests), scanner.progress.check
    shown = [name for (name, segment), _ in reader.read(pooled) if segment is None]
    if not have_controls(reader.stages):
        return KnownGaps({name: reader.stages[name] for name in shown}), tested, {}
    names = [name for name in pooled.columns if name in scanner.types.table.columns or name in scanner.types.derived]
    sample = draw_sample(reader, pooled, names, scanner)
    bare = _for_sample(study, sample.table)
    prepared = keep_out_leaks(bare, replace(prepare_portfolio(bare, sample.table, profile, check), warnings=()), check)
    screened = screen_controls(bare, profile, prepared, prepared.roles, check)
    kept = stages_of(study, everyone.price_unit, screened.dropped, screened.dropped_of_price, tested.tests)
    earlier = [stage for stage in kept.values() if stage.rows == "applications"]
    kept |= {stage.name: replace(stage, controls=()) for stage in earlier}
    kept |= {each.stage.name: each.stage for each in samples_of(earlier, prepared.portfolio, None)}
    gaps = _gaps(replace(reader, stages=kept), sample, scanner)
    sampled = [say("parts.sampled", rows=sample.table.rows)] if gaps else []
    warnings = (*prepared.warnings, *screened.warnings, *tested.warnings, *sampled)
    screened = replace(screened, warnings=warnings, tests=tested.tests)
    leaks = {name: kind for kind in get_args(Leak) for name in prepared.roles.having(kind)}
    return KnownGaps({name: kept[name] for name in shown}, gaps), screened, leaks


def changed(study: Study, data: dict[str, Any], existing: dict[str, Any], **others: object) -> Study:
    """The study with those changes to its `data` and `existing`, and with other sections replaced."""
    assert study.existing
    changes = {"data": study.data.model_copy(update=data), "existing": study.existing.model_copy(update=existing)}
    return study.model_copy(update=changes | others)


def _for_sample(study: Study, sample: Table) -> Study:
    """The study without the settings whose columns are not read."""
    model = Training(allow=tuple(name for name in study.model.allow if sample.find(name) is not None))
    return changed(study, {"id": None}, {"decided_by": ()}, model=model, split=Split(), money=None, restitution=None)


def _gaps(reader: StageReader, sample: Drawn, scanner: ChunkScanner) -> dict[Cell, Estimate]:
    """The gap of every group that has enough applicants, with its reference, in every stage that has controls."""
    places = [(place, rows) for place, rows in reader.read(sample.table) if reader.stages[place[0]].controls]
    scanner.progress.begin(say("task.fitting_sample"), len(places))
    models = {}
    for place, rows in places:
        models[place] = _fitted(reader, place, sample, rows, scanner)
        scanner.progress.advance()
    if not (models := {place: each for place, each in models.items() if each.memberships}):
        return {}
    repeated = not pd.Index(sample.customers[sample.customers > 0]).is_unique
    work, totals = partial(_summed, reader, models, repeated), dict[Cell, Sums]()
    for part in scanner.each(say("task.after_controls"), list(sample.table.columns), work):
        totals |= {cell: totals[cell] + new if cell in totals else new for cell, new in part.items()}
    return {cell: each.estimate() for cell, each in totals.items()}


def _fitted(reader: StageReader, place: Place, sample: Drawn, found: StageRows, scanner: ChunkScanner) -> StageModels:
    stage, chance, check = reader.stages[place[0]], sample.chances[place], scanner.progress.check
    draws = sample.draws[found.rows]
    even = np.flatnonzero(draws < chance[None])
    # All the stage's rows name the levels and ranks, so that those of a small group are not lost.
    features = features_of([sample.table.column(name).take(found.rows) for name in stage.controls], found.weight)
    models = StageModels(stage, features, splits_for(found.weight))
    lines = _lines(reader, models, sample.table, sample.customers, found)
    weights = reader.weights(place, reader.probabilities(sample.table), found.rows[even])
    for pair in _pairs(reader, {}, weights):
        # A side that the sample cannot tell has no model, and so no gap.
        sides = shares_by(Estimated.of(pair.member), found.weight[even], found.weight[even])
        if all(side.is_measurable for side in sides):
            models.fit_membership(pair, lines.take(even), check)
    drawn = {group: rows[draws[rows] < chance[group]] for group, rows in found.groups.items()}
    for pair in _pairs(reader, drawn, {}):
        if not too_few((pair.group, pair.reference), pair.member @ found.weight[pair.rows]):
            odds = chance[pair.attribute, pair.reference] / chance[pair.attribute, pair.group]
            models.fit_membership(pair, lines, check, odds)
    models.fit_outcome(lines.take(even), found.values[even], check)
    return models


def _summed(
    reader: StageReader, models: dict[Place, StageModels], repeated: bool, chunk: Table, origin: Origin
) -> dict[Cell, Sums]:
    customers, totals = customers_of(origin, chunk.rows, reader.study.seed), {}
    probabilities, go_on = reader.probabilities(chunk), Progress().check  # a part is too short to cancel
    keys = np.where(customers > 0, customers, origin.places(chunk.rows, reader.study.seed)) if repeated else None
    for place, found in reader.read(chunk):
        own = models.get(place)
        if not own or not own.outcome:
            continue
        lines, hashes = _lines(reader, own, chunk, customers, found), None if keys is None else keys[found.rows]
        expected = own.outcome.predict(lines, go_on)
        # A part that lacks a group still adds its reference's rows to that group's sums.
        weights = reader.weights(place, probabilities, found.rows)
        absent = {group: np.empty(0, np.intp) for group in own.memberships if group not in weights}
        for pair in _pairs(reader, absent | found.groups, weights):
            if (group := (pair.attribute, pair.group)) in own.memberships:
                chances = own.chances(pair, lines, go_on)
                totals[place, group] = own.sums(pair, found.weight, found.values, expected, chances, hashes=hashes)
    return totals


def _pairs(reader: StageReader, declared: dict[Group, Codes], estimated: dict[Group, Floats]) -> Iterator[Pair]:
    """Each group with its reference, from the rows of the declared groups and the weights of the estimated ones."""
    for attribute, group in (*declared, *estimated):
        reference = reader.references[attribute]
        if group == reference:
            continue
        if (attribute, group) in estimated:
            member = np.array([estimated[attribute, group], estimated[attribute, reference]])
            yield Pair(attribute, group, reference, np.arange(member.shape[1]), member)
        else:
            sides = [declared.get((attribute, each), np.empty(0, np.intp)) for each in (group, reference)]
            if len(rows := np.concatenate(sides)):
                yield Pair(attribute, group, reference, rows, np.repeat(np.eye(2), list(map(len, sides)), axis=1))


def _lines(reader: StageReader, models: StageModels, table: Table, customers: Hashes, found: StageRows) -> Lines:
    """The rows as models read them. A row has one key in the sample and in its part, so its model never saw it."""
    columns, keys = [table.column(name).take(found.rows) for name in models.stage.controls], customers[found.rows]
    if not keys.all():
        by_name = sorted(columns, key=lambda column: column.name)
        keys = np.where(keys > 0, keys, row_hashes(by_name, len(keys), reader.study.seed))
    return Lines(encode(models.features, columns, len(keys)), keys, found.weight)
