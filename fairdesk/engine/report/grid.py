"""The grid of findings: for each attribute and each kind of gap, the first finding in the list."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from fairdesk.engine.audit.findings import ERROR_RATES, Finding, in_order
from fairdesk.engine.audit.results import Audit, Results
from fairdesk.engine.base import Message, say
from fairdesk.engine.exhibits.finding_words import direction_of, shown_ratio
from fairdesk.engine.exhibits.phrases import in_units
from fairdesk.engine.exhibits.view import Entry, View
from fairdesk.engine.stats.judgements import Judgement
from fairdesk.engine.stats.metrics import is_of_test, is_ratio
from fairdesk.engine.stats.prices import in_basis_points
from fairdesk.engine.stats.stages import DENIAL, PRICE

_ALWAYS = ("approval", "controls", PRICE.name, "good")
"""The columns whose lack of a figure is explained. Any other kind of finding gets one of its own."""
MARKS: dict[Judgement | None, str] = {"material": "■", "inconclusive": "◇", "below_threshold": "□", None: "○"}


def column_of(finding: Finding) -> str:
    """Denials have a column for the raw gap, and one for the gap after controls."""
    if finding.kind == DENIAL.name:
        return "controls" if finding.measure == DENIAL.adjusted else "approval"
    return "good" if finding.kind == ERROR_RATES else finding.kind


@dataclass(frozen=True)
class Cell:
    """A finding in a few words. `others` counts the other groups with a material finding in its column.

    With `names_both`, the better side is named too, since it is neither the reference nor the only other group.
    """

    finding: Finding
    others: int = 0
    names_both: bool = False
    way: str = ""
    """A test's direction."""

    @classmethod
    def of(cls, results: Results, finding: Finding) -> "Cell":
        return cls(finding, way=direction_of(results.stages[finding.kind]) if is_of_test(finding.measure) else "")

    @property
    def group(self) -> Message | str:
        """A bare code would read as a figure."""
        worse = self.finding.worse
        coded = say("grid.coded", attribute=self.finding.attribute, code=worse) if worse.isdigit() else worse
        return self.finding.label or coded

    @property
    def who(self) -> Message | str:
        group = say("grid.against", group=self.group, better=self.finding.better) if self.names_both else self.group
        group = say("grid.with_others", gap=group, n=self.others) if self.others else group
        return say("grid.allowed", group=group) if self.finding.allowed and self.finding.is_material else group

    @property
    def figure(self) -> Message:
        finding, value = self.finding, self.finding.shortfall.value or 0.0
        if is_ratio(finding.measure):
            return say("grid.at_least" if value == math.inf else "grid.times", value=shown_ratio(finding))
        points = in_basis_points(value, finding.unit)
        plain = in_units(finding.measure, value, unit=finding.unit)
        return plain if points is None else say("grid.bp", value=round(points, 1) + 0.0)

    @property
    def direction(self) -> Message:
        measure = self.finding.measure
        return say(f"grid.direction.{self.way or (measure if is_ratio(measure) else column_of(self.finding))}")

    def words(self, who: Message | str | None = None) -> Message:
        """As in "women, 9.0 points lower"."""
        return say("grid.gap", group=who or self.group, figure=self.figure, direction=self.direction)


@dataclass(frozen=True)
class Grid:
    """The cells by attribute and column. One with no finding has the reason."""

    attributes: tuple[str, ...]
    measures: tuple[str, ...]
    cells: dict[tuple[str, str], Cell | Message]
    tests: tuple[str, ...] = ()

    def title(self, column: str) -> Message:
        return say("as.text", text=column) if column in self.tests else say(f"grid.{column}")

    def about(self, column: str) -> Message:
        return say("grid.test.about" if column in self.tests else f"grid.{column}.about")

    def narrowed(self, findings: Sequence[Finding], most: int, every_test: bool = True) -> "Grid":
        """With the `most` columns whose findings rank first, and perhaps only the tests that lead or are material."""
        ranked = dict.fromkeys(x for x in (*map(column_of, findings), *self.measured) if x in self.measured)
        notable = {each.kind for each in findings if every_test or each.is_material or each is findings[0]}
        left_out = {*list(ranked)[most:], *(x for x in self.tests if x in self.measured and x not in notable)}
        cells = {place: cell for place, cell in self.cells.items() if place[1] not in left_out}
        return replace(self, measures=tuple(x for x in self.measures if x not in left_out), cells=cells)

    @property
    def shown(self) -> list[Finding]:
        return [each.finding for each in self.cells.values() if isinstance(each, Cell)]

    @property
    def measured(self) -> tuple[str, ...]:
        filled = set(map(column_of, self.shown))
        return tuple(each for each in self.measures if each in filled)

    def not_measured(self) -> list[Message]:
        """Why each of the other columns has none."""
        cells = {x: self.cells[self.attributes[0], x] for x in self.measures if x not in self.measured}
        reasons = {column: why for column, why in cells.items() if isinstance(why, Message)}
        return [say("brief.not_measured", measure=self.title(x), reason=why) for x, why in reasons.items()]

    def view(self, rows: int | None = None) -> View:
        """Only the columns that have a figure."""
        lines = [(Entry.of_column(x), *(_entry(self.cells[x, y]) for y in self.measured)) for x in self.attributes]
        return View(("heading.attribute", *map(self.title, self.measured)), lines[:rows])


def attributes_in_order(results: Results, findings: Sequence[Finding]) -> tuple[str, ...]:
    """Each attribute takes the place of its first finding that may lead."""
    leading = (each.attribute for each in findings if each.may_lead and each.attribute in results.attributes)
    return tuple(dict.fromkeys([*leading, *results.attributes]))


def findings_grid(results: Results, findings: Sequence[Finding], policy: str | None = None) -> Grid:
    """The grid of a policy's findings over the whole file, by default the audited policy's."""
    whole = [each for each in findings if each.segment is None and each.place is None]
    beside = in_order(each.raw for each in whole if each.raw and column_of(each) == "controls")
    listed: dict[tuple[str, str], list[Finding]] = {}
    for each in (*beside, *whole):
        listed.setdefault((each.attribute, column_of(each)), []).append(each)
    tests = tuple(results.provenance.tests) if (policy or results.audited.name) == "existing" else ()
    added = [*sorted({column for _, column in listed}.difference(_ALWAYS, tests)), *tests]
    attributes, columns = attributes_in_order(results, findings), (*_ALWAYS[:-1], *added, _ALWAYS[-1])
    cells: dict[tuple[str, str], Cell | Message] = {}
    # A finding on tracts has a row of its own in a study that lacks their attribute.
    attributes = tuple(dict.fromkeys([*attributes, *(each.attribute for each in whole)]))
    for name in attributes:
        audit = results.audit(policy or results.audited.name, name) if name in results.attributes else None
        for column in columns:
            own = listed.get((name, column))
            cells[name, column] = _cell(results, audit, own) if own else _why_empty(results, audit, column)
    return Grid(attributes, columns, cells, tests)


def _cell(results: Results, audit: Audit | None, listed: list[Finding]) -> Cell:
    if not audit or listed[0].label:
        return Cell(listed[0])
    leading = [each for each in listed if each.may_lead]
    first = next((each for each in leading if each.is_material), (leading or listed)[0])
    material = {each.group for each in listed if each.is_material and each.group in audit.known}
    names_both = first.better != audit.reference and len(audit.known) > 2
    return replace(Cell.of(results, first), others=len(material - {first.worse, first.better}), names_both=names_both)


def _why_empty(results: Results, audit: Audit | None, column: str) -> Message:
    own = {"approval": DENIAL.raw, "controls": DENIAL.adjusted, "good": "eod" if results.study.outcome else None}
    wanted = results.stages[column].metrics if column in results.stages else (own.get(column),)
    reasons = (each.estimate.reason for each in (audit.disparities if audit else ()) if each.metric in wanted)
    kind = results.stages[column].kind if column in results.stages else column
    return next(filter(None, reasons), say(f"grid.{kind}.needs"))


def _entry(cell: Cell | Message) -> Entry:
    if isinstance(cell, Message):
        return Entry(None, note=cell)
    judgement = cell.finding.judgement
    return Entry(say("grid.marked", mark=MARKS[judgement], gap=cell.words(cell.who)), finding=judgement)
