"""The pairs that are to be read, as tables of applicants. No project or report holds these."""

import math
import re
from collections.abc import Iterator
from functools import cached_property

import numpy as np

from fairdesk.engine.analyses.analysis import RowTables
from fairdesk.engine.analyses.matched_pairs.conclusions import CONCLUSIONS, study_mark
from fairdesk.engine.analyses.matched_pairs.matching import (
    MOST_USES,
    GroupPairs,
    MatchedPair,
    directions_of,
    matched_controls,
)
from fairdesk.engine.analyses.matched_pairs.sampling import sampled_pairs
from fairdesk.engine.audit.results import Results
from fairdesk.engine.base import Message, Translator, Value, say
from fairdesk.engine.exhibits.gap_units import stage_title
from fairdesk.engine.exhibits.phrases import missing_factor
from fairdesk.engine.exhibits.sheet import ResultTable, Sheet, TableValue, cells, mark_estimated
from fairdesk.engine.exhibits.view import Entry, View, headings
from fairdesk.engine.policies.rule import Line
from fairdesk.engine.portfolio.estimation.probabilities import LIKELY
from fairdesk.engine.reading.hmda.fields import DEBT_AS_FILED, DEBT_RATIO
from fairdesk.engine.reading.table import Codes, Column, Table
from fairdesk.engine.stats.examination import Examination
from fairdesk.engine.stats.stages import DENIAL

Cells = list[TableValue]
Found = list[tuple[GroupPairs, MatchedPair]]


def likely_only(results: Results, *attributes: str) -> Message | None:
    estimated = tuple(name for name in attributes if results.attributes[name].estimated)
    return say("pairs.likely", attributes=estimated, least=round(100 * LIKELY)) if estimated else None


def file_review(
    results: Results, examination: Examination | None, matched: list[GroupPairs], translator: Translator
) -> RowTables:
    """A list of all the pairs, for programs, and a workbook of those to read: a sheet for each stage, and a key."""
    found = [(each, pair) for each in matched for pair in each.matches.pairs]
    listed = (line for each in _by_stage(examination, found) for line in each.listed()) if examination else ()
    stages = pairs_to_review(results, examination, matched) if examination else []
    sheets = [each.sheet(translator, place) for place, each in enumerate(stages, 1)]
    notes = [note for each in stages for note in each.notes()]
    notes += [say("review.within", column=name, most=most) for name, most in results.study.review.within.items()]
    headline = say("review.pairs", n=sum(len(each.lines) for each in sheets))
    pairs = ResultTable("matched_pairs", "attribute group target id comparator_id distance", listed)
    if not sheets:
        headline = results.skipped.get("pair_counts") or say("pairs.none" if matched else "pairs.no_controls")
    explained = _explained(results, matched, notes) if sheets else ()
    source, mark = say("review.of", file=results.provenance.file), say("review.mark", mark=study_mark(results))
    lines: list[tuple[TableValue, ...]] = [(translator.render(each),) for each in (source, headline, *explained, mark)]
    explaining = Sheet(translator.tr("About"), (translator.tr("File review"),), lines)
    files = {"matched_pairs.csv": [mark_estimated(pairs, results).sheet(translator)]}
    return RowTables(files | {"file_review.xlsx": [*sheets, explaining]}, headline)


def pairs_to_review(results: Results, examination: Examination, matched: list[GroupPairs]) -> list["StagePairs"]:
    known_by = None if results.study.data.id else results.provenance.roles.id
    return _by_stage(examination, list(sampled_pairs(results, examination, matched)), known_by)


def _by_stage(examination: Examination, found: Found, known_by: str | None = None) -> list["StagePairs"]:
    by_stage = {target: [each for each in found if each[0].target == target] for target in examination.regressed}
    return [StagePairs(examination, target, own, known_by) for target, own in by_stage.items() if own]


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

    def __init__(self, examination: Examination, target: str, found: Found, known_by: str | None) -> None:
        found = sorted(found, key=lambda each: -each[1].surprise)
        self._examination, self._target, self._found = examination, target, found
        self._sample, self._study = examination.sample(target), examination.study
        self._table, self._known_by = self._sample.portfolio.table, known_by
        self._rows = tuple(np.array([getattr(x, side) for _, x in found], np.intp) for side in ("row", "comparator"))
        self._ids = [ids_of(self._table, self._study.data.id, rows) for rows in self._rows]

    def listed(self) -> Iterator[Line]:
        for (each, pair), own, other in zip(self._found, *self._ids, strict=True):
            yield cells(each, "attribute group target") | {"id": own, "comparator_id": other, "distance": pair.distance}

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
        if stage.column is None and existing.reasons:
            given = zip(*(_values(self._table.column(name), self._rows[0]) for name in existing.reasons), strict=True)
            reasons: Cells = ["; ".join(str(each) for each in line if each is not None) for line in given]
            columns.append((tr("Stated denial reasons"), reasons))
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
        columns += [(title, [None] * len(found)) for title in (tr("Reviewer's explanation"), tr("Conclusion"))]
        name = tr("Denial pairs") if stage.is_binary else tr("Price pairs")
        # Excel allows a sheet's name 31 characters, and not all.
        name = re.sub(r"[][:*?/\\'\x00-\x1f]", " ", f"{place} {stage.name}")[:31].strip() if stage.is_test else name
        lines = list(zip(*(own for _, own in columns), strict=True))
        choices = tuple(translator.render(say(f"conclusion.{x}")) for x in CONCLUSIONS)
        return Sheet(name, tuple(title for title, _ in columns), lines, frozenset(marked), choices)

    def _as_filed(self, name: str) -> Column:
        """A column as the file has it: a public HMDA file's "<20%", and not its number in the models."""
        bands = self._table.find(DEBT_AS_FILED) if self._study.data.hmda and name == DEBT_RATIO else None
        return self._table.column(name) if bands is None else bands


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
