"""The pairs that are to be read, as tables of applicants. No project or report holds these."""

import math
import re
from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from fairdesk.engine.analyses.analysis import RowTables
from fairdesk.engine.analyses.focal_points.analysis import ANALYSIS as FOCAL_POINTS
from fairdesk.engine.analyses.matched_pairs.conclusions import CONCLUSIONS, study_mark
from fairdesk.engine.analyses.matched_pairs.matching import (
    MOST_USES,
    GroupPairs,
    MatchedPair,
    directions_of,
    matched_controls,
    matcher_of,
)
from fairdesk.engine.analyses.outliers.analysis import ANALYSIS as OUTLIERS
from fairdesk.engine.audit.results import Results
from fairdesk.engine.base import Message, Translator, Value, say
from fairdesk.engine.exhibits.gap_units import stage_title
from fairdesk.engine.exhibits.phrases import missing_factor
from fairdesk.engine.exhibits.sheet import ResultTable, Sheet, TableValue, mark_estimated
from fairdesk.engine.exhibits.view import Entry, View, headings
from fairdesk.engine.portfolio.estimation.probabilities import LIKELY
from fairdesk.engine.reading.hmda.fields import DEBT_AS_FILED, DEBT_RATIO
from fairdesk.engine.reading.table import Codes, Column, Table
from fairdesk.engine.stats.examination import Examination
from fairdesk.engine.stats.stages import DENIAL
from fairdesk.engine.study.cells import cell_key
from fairdesk.engine.study.schema import Review

Cells = list[TableValue]
Found = list[tuple[GroupPairs, MatchedPair]]
_LISTED = ("attribute", "group", "target", "id", "comparator_id", "distance")


def likely_only(results: Results, *attributes: str) -> Message | None:
    estimated = tuple(name for name in attributes if results.attributes[name].estimated)
    return say("pairs.likely", attributes=estimated, least=round(100 * LIKELY)) if estimated else None


def file_review(
    results: Results, examination: Examination | None, matched: list[GroupPairs], translator: Translator
) -> RowTables:
    """A list of all the pairs, for programs, and a workbook of those to read: a sheet for each stage, and a key."""
    listed, stages = [], pairs_to_review(results, examination, matched) if examination else []
    for target in examination.regressed if examination else ():
        assert examination
        found = [(each, pair) for each in matched if each.target == target for pair in each.matches.pairs]
        listed += StagePairs(examination, target, found).listed()
    sheets = [each.sheet(translator, place) for place, each in enumerate(stages, 1)]
    notes = [note for each in stages for note in each.notes()]
    notes += [say("review.within", column=name, most=most) for name, most in results.study.review.within.items()]
    headline = say("review.pairs", n=sum(len(each.lines) for each in sheets))
    pairs = ResultTable("matched_pairs", " ".join(_LISTED), (dict(zip(_LISTED, each, strict=True)) for each in listed))
    if not sheets:
        headline = results.skipped.get("pair_counts") or say("pairs.none" if matched else "pairs.no_controls")
    explained = _explained(results, matched, notes) if sheets else ()
    source, mark = say("review.of", file=results.provenance.file), say("review.mark", mark=study_mark(results))
    lines: list[tuple[TableValue, ...]] = [(translator.render(each),) for each in (source, headline, *explained, mark)]
    explaining = Sheet(translator.tr("About"), (translator.tr("File review"),), lines)
    files = {"matched_pairs.csv": [mark_estimated(pairs, results).sheet(translator)]}
    return RowTables(files | {"file_review.xlsx": [*sheets, explaining]}, headline)


def pairs_to_review(results: Results, examination: Examination, matched: list[GroupPairs]) -> list["StagePairs"]:
    sampled = list(sampled_pairs(results, examination, matched))
    by_stage = {target: [each for each in sampled if each[0].target == target] for target in examination.regressed}
    return [StagePairs(examination, target, found, likely_id(results)) for target, found in by_stage.items() if found]


def _explained(results: Results, matched: list[GroupPairs], notes: list[Message]) -> Iterator[Message]:
    yield from (say("review.private"), say("review.how"), say("pairs.method", uses=MOST_USES), *notes)
    yield from filter(None, [likely_only(results, *results.attributes), missing_factor(results, DENIAL.name)])
    if not results.study.data.id:
        yield say("review.row_numbers")
    for each in (each for each in matched if each.matches.pairs or each.reverse.pairs):
        counts: dict[str, Value] = {"pairs": len(each.matches.pairs), "reverse": len(each.reverse.pairs)}
        yield say("review.counts", attribute=each.attribute, group=each.group, stage=stage_title(each.target), **counts)


class StagePairs:
    """Some pairs of one stage, the most unexpected first."""

    def __init__(self, examination: Examination, target: str, found: Found, known_by: str | None = None) -> None:
        found = sorted(found, key=lambda each: -each[1].surprise)
        self._examination, self._target, self._found = examination, target, found
        self._sample, self._study = examination.sample(target), examination.study
        self._table, self._known_by = self._sample.portfolio.table, known_by
        self._rows = tuple(np.array([getattr(x, side) for _, x in found], np.intp) for side in ("row", "comparator"))
        self._ids = [ids_of(self._table, self._study.data.id, rows) for rows in self._rows]

    def listed(self) -> list[tuple[TableValue, ...]]:
        return [
            (each.attribute, each.group, each.target, own, other, pair.distance)
            for (each, pair), own, other in zip(self._found, *self._ids, strict=True)
        ]

    def notes(self) -> Iterator[Message]:
        directions, stage = directions_of(self._examination, self._target), stage_title(self._target)
        for sign, key in ((1, "review.more_is_worse"), (-1, "review.more_is_better")):
            if names := tuple(name for name, each in directions.items() if each == sign):
                yield say(key, stage=stage, controls=names)
        matched = {each.name for each in matched_controls(self._examination, self._target)}
        if others := tuple(each.name for each in self._sample.controls if each.name not in matched):
            yield say("review.not_matched", stage=stage, controls=others)

    def __len__(self) -> int:
        return len(self._found)

    def side_by_side(self, line: int) -> View:
        """One pair, with the facts in which the two differ in bold."""
        each, facts = self._found[line][0], self._facts
        groups = each.group, self._sample.portfolio.attributes[each.attribute].reference
        lines = [(say("review.file"), *(ids[line] for ids in self._ids)), (each.attribute, *groups)]
        lines += [(name, own[line], other[line]) for name, (own, other) in facts.items()]
        shown = [
            tuple(Entry(x if isinstance(x, str | Message | None) else say("as.exact", value=x)) for x in own)
            for own in lines
        ]
        differing = {place for place, (_, own, other) in enumerate(lines) if own != other and place > 1}
        return View(headings("fact applicant comparator"), shown, bold_rows=differing)

    @cached_property
    def _facts(self) -> dict[str, list[Cells]]:
        existing, stage = self._study.existing, self._sample.stage
        assert existing
        result = stage.column or existing.decision or existing.score
        results = result, *self._study.difference_of(result)
        named = self._known_by, *results, self._study.data.segment, *stage.controls, *existing.decided_by
        names = dict.fromkeys(self._table.column(each).name for each in named if each)
        return {name: [_values(self._as_filed(name), rows) for rows in self._rows] for name in names}

    def sheet(self, translator: Translator, place: int) -> Sheet:
        """A line for each pair. Each fact has a column for each of the two, marked where they differ."""
        existing, tr, found = self._study.existing, translator.tr, self._found
        assert existing
        attributes = self._sample.portfolio.attributes
        columns: list[tuple[str, Cells]] = [
            (tr("Rank"), [*range(1, len(found) + 1)]),
            (tr("Attribute"), [each.attribute for each, _ in found]),
            (tr("Applicant's group"), [each.group for each, _ in found]),
            (tr("Comparator's group"), [attributes[each.attribute].reference for each, _ in found]),
            (tr("Applicant"), self._ids[0]),
            (tr("Comparator"), self._ids[1]),
        ]
        stage, marked = self._sample.stage, set()
        for name, (own, other) in self._facts.items():
            differing = (line for line, pair in enumerate(zip(own, other, strict=True)) if pair[0] != pair[1])
            marked |= {(line, len(columns) + side) for line in differing for side in (0, 1)}
            columns += [(tr("{column}: applicant", column=name), own), (tr("{column}: comparator", column=name), other)]
        expected = self._examination.expected(self._target)
        title = tr("Expected chance of denial") if stage.is_binary else tr("Expected price")
        if stage.is_test:
            title, expected = tr("Expected"), expected if stage.higher_is_worse else stage.is_binary - expected
        own, other = (np.round(expected[rows], 3).tolist() for rows in self._rows)
        columns += [(tr("{column}: applicant", column=title), own), (tr("{column}: comparator", column=title), other)]
        if stage.column is None and existing.reasons:
            given = zip(*(_values(self._table.column(name), self._rows[0]) for name in existing.reasons), strict=True)
            reasons: Cells = ["; ".join(str(each) for each in line if each is not None) for line in given]
            columns.insert(6, (tr("Stated denial reasons"), reasons))
            marked = {(line, column + 1) for line, column in marked}
        columns += [(title, [None] * len(found)) for title in (tr("Reviewer's explanation"), tr("Conclusion"))]
        name = tr("Denial pairs") if stage.is_binary else tr("Price pairs")
        # Excel allows a sheet's name 31 characters, and not all.
        name = re.sub(r"[][:*?/\\'\x00-\x1f]", " ", f"{place} {stage.name}")[:31].strip() if stage.is_test else name
        lines = list(zip(*(cells for _, cells in columns), strict=True))
        choices = tuple(translator.render(say(f"conclusion.{x}")) for x in CONCLUSIONS)
        return Sheet(name, tuple(title for title, _ in columns), lines, frozenset(marked), choices)

    def _as_filed(self, name: str) -> Column:
        """A column as the file has it: a public HMDA file's "<20%", and not its number in the models."""
        bands = self._table.find(DEBT_AS_FILED) if self._study.data.hmda and name == DEBT_RATIO else None
        return self._table.column(name) if bands is None else bands


def likely_id(results: Results) -> str | None:
    """The file's one column that looks like an identifier, where the study names none."""
    found = [each.name for each in results.provenance.columns if each.role == "id_like"]
    return found[0] if len(found) == 1 and not results.study.data.id else None


def ids_of(table: Table, name: str | None, rows: Codes) -> Cells:
    """The ids of those rows or, with no column of ids, their numbers from 1."""
    return _values(table.column(name), rows) if name else (table.places_of(rows) + 1).tolist()


def _values(column: Column, rows: Codes) -> Cells:
    taken = column.take(rows)
    shown: Cells = [cell if isinstance(cell, str) else None for cell in taken.cells.tolist()]
    if taken.type != "number" or taken.numbers is None:
        return shown
    numbers = taken.numbers.tolist()
    return [cell if math.isnan(x) else int(x) if x.is_integer() else x for cell, x in zip(shown, numbers, strict=True)]


_PLACE = ("stage", "attribute", "group", "segment", "by", "unit")


def reviewable(results: Results) -> list[tuple[Review, bool]]:
    """Each focal point against a group and each unit, at a stage that has pairs, and whether it is material."""
    points = [x for x in FOCAL_POINTS.of(results) if x.adjusted and (x.adjusted.value or 0) > 0 and not x.allowed]
    points += [x for x in FOCAL_POINTS.of(results) if x not in points and x.segment is None]
    whole = {(x.stage, x.attribute, x.group) for x in points if x.segment is None and x.finding == "material"}
    found = []
    for x in points:
        is_against = x.finding == "material" and (x.tested.value or 0) > 0 and not x.allowed
        is_new = not x.segment or (x.stage, x.attribute, x.group) not in whole
        place = Review(stage=x.stage, attribute=x.attribute, group=x.group, segment=x.segment)
        found.append((place, is_against and is_new))
    found += [
        (Review(stage=x.target, attribute=x.attribute, group=x.group, by=x.by, unit=unit.name), unit.stands_out)
        for x in OUTLIERS.of(results)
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
            matcher = matcher_of(examination, own.target, results.thresholds, review.within)
            sides = {own.group: grouping.members(own.group) & among}, grouping.members(grouping.reference) & among
            pairs = matcher.match(*sides, np.zeros(len(sample), np.int8))[own.group].pairs
        for pair in [x for x in pairs if among[x.row] and (own.target, x.row) not in seen][: review.size]:
            seen.add((own.target, pair.row))
            yield own, pair
