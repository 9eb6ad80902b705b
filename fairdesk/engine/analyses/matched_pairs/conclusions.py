"""The reviewers' conclusions, read back from their workbook. Only the counts are kept."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from hashlib import sha256
from pathlib import Path

from fairdesk.engine.analyses.analysis import Analysis
from fairdesk.engine.audit.results import Results
from fairdesk.engine.audit.rows import EXAMINATION_SETTINGS, StudyRows
from fairdesk.engine.base import FairDeskError, Message, Translator, naming, say
from fairdesk.engine.exhibits.exhibit import Exhibit, Focus, Printed
from fairdesk.engine.exhibits.phrases import Headline
from fairdesk.engine.exhibits.sheet import ResultTable, cells
from fairdesk.engine.exhibits.view import Entry, View, figure, headings
from fairdesk.engine.policies.records import list_of_records
from fairdesk.engine.study.cells import cell_key

CONCLUSIONS = ("justified", "not_justified", "unclear")
_COUNTS = (*CONCLUSIONS, "other", "unread")


@dataclass(frozen=True)
class Concluded:
    """The pairs of one sheet and group, by conclusion. One in a reviewer's own words is `other`."""

    sheet: str
    attribute: str
    group: str
    counts: dict[str, int]


def study_mark(results: Results) -> str:
    """What tells a study's workbook from another's: its file, groups, stages and controls."""
    stages = [(name, stage.controls) for name, stage in results.stages.items()]
    groups = [(name, each.names, each.reference) for name, each in results.attributes.items()]
    return sha256(repr([results.provenance.sha256, stages, groups]).encode()).hexdigest()[:16]


def with_conclusions(results: Results, path: Path) -> Results:
    """The results with that workbook's counts. They replace the earlier ones of the same sheet and group."""
    from fairdesk.engine.reading.workbooks import rows_by_sheet

    with naming(path.name):
        try:
            sheets = rows_by_sheet(path.read_bytes(), path.suffix[1:].casefold())
        except (FairDeskError, OSError) as error:
            if isinstance(error, FairDeskError) and error.message.key != "read.damaged":
                raise
            raise FairDeskError(say("conclusions.no_workbook")) from error
        if not any(study_mark(results) in str(line) for lines in sheets.values() for line in lines):
            raise FairDeskError(say("conclusions.other_study"))
        found = [each for name, lines in sheets.items() if lines for each in _counted(results, name, lines)]
        if not found:
            raise FairDeskError(say("conclusions.no_pairs"))
    latest = {(x.sheet, x.attribute, x.group): x for x in (*ConclusionAnalysis.of(results), *found)}
    return replace(results, analyses=results.analyses | {ConclusionAnalysis.name: tuple(latest.values())})


def with_earlier_conclusions(results: Results, earlier: Results | None) -> Results:
    """A new run of the same study keeps the counts."""
    if not earlier or not (counts := ConclusionAnalysis.of(earlier)) or ConclusionAnalysis.of(results):
        return results
    same = study_mark(earlier) == study_mark(results)
    return replace(results, analyses=results.analyses | {ConclusionAnalysis.name: counts}) if same else results


def _counted(results: Results, sheet: str, lines: Sequence[Sequence[object]]) -> Iterator[Concluded]:
    """A sheet in any language, whatever columns the reviewers added or moved."""
    translators, header = [Translator(language) for language in ("en", "fr")], [cell_key(str(x)) for x in lines[0]]
    words = {cell_key(each.render(say(f"conclusion.{x}"))): x for each in translators for x in CONCLUSIONS}
    words[""] = "unread"
    known = {(cell_key(name), cell_key(x)): (name, x) for name, each in results.attributes.items() for x in each.names}
    for each in translators:
        titles = [cell_key(x) for x in (each.tr("Attribute"), each.tr("Applicant's group"), each.tr("Conclusion"))]
        if set(titles) <= set(header):
            counts: dict[tuple[str, str], Counter[str]] = {}
            for line in lines[1:]:
                attribute, group, said = (cell_key(str(line[header.index(title)])) for title in titles)
                if (attribute, group) in known:
                    counts.setdefault(known[attribute, group], Counter())[words.get(said.rstrip("."), "other")] += 1
            yield from (Concluded(sheet, *names, {x: own[x] for x in _COUNTS}) for names, own in counts.items())
            return


class ConclusionAnalysis(Analysis[tuple[Concluded, ...]]):
    name, page, section, empty = "review_conclusions", "examination", "examination", ()
    depends_on, by_attribute, hidden_if_empty, on_pooled_rows = EXAMINATION_SETTINGS, False, True, True
    stored = list_of_records(Concluded, "sheet attribute group counts")

    def compute(self, rows: StudyRows) -> tuple[Concluded, ...]:
        """A run has none: they come from `with_conclusions`."""
        return ()

    def tables(self, results: Results) -> Iterator[ResultTable]:
        lines = (cells(each, "sheet attribute group") | each.counts for each in self.of(results))
        yield ResultTable(self.name, f"sheet attribute group {' '.join(_COUNTS)}", lines)

    def notes(self, results: Results) -> Iterator[Message]:
        if found := self.of(results):
            counts = {name: sum(each.counts[name] for each in found) for name in _COUNTS}
            yield say("conclusions.counted", n=sum(counts.values()), **counts)

    def exhibits(self, results: Results, focus: Focus, translator: Translator) -> Iterator[Exhibit]:
        lines = [
            (Entry(x.sheet), Entry(x.group), *(figure("count", x.counts[name]) for name in _COUNTS))
            for x in self.of(results)
        ]
        view = View((*headings("stage group"), *(f"conclusion.{name}" for name in _COUNTS)), list(lines))
        yield from (Exhibit(view, [Headline(each)], printed=Printed(self.title)) for each in self.notes(results))
