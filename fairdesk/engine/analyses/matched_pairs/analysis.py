"""How many matched pairs there are, each way. The pairs themselves are applicants' rows, and are only exported."""

from collections.abc import Iterator
from dataclasses import dataclass

from fairdesk.engine.analyses.analysis import Analysis, RowTables
from fairdesk.engine.analyses.matched_pairs.matching import MOST_SEARCHED, MOST_USES, Matches, pair_files
from fairdesk.engine.analyses.matched_pairs.review import file_review, likely_only
from fairdesk.engine.audit.results import Results
from fairdesk.engine.audit.rows import EXAMINATION_SETTINGS, StudyRows
from fairdesk.engine.base import Translator, say
from fairdesk.engine.exhibits.exhibit import DotPlot, Exhibit, Focus, Printed
from fairdesk.engine.exhibits.gap_units import stage_title
from fairdesk.engine.exhibits.phrases import Headline, joined
from fairdesk.engine.exhibits.sheet import ResultTable, cells
from fairdesk.engine.exhibits.view import Entry, View, figure, headings
from fairdesk.engine.policies.records import list_of_records
from fairdesk.engine.stats.sizes import FEWEST_TO_JUDGE
from fairdesk.engine.stats.stages import have_controls

_COUNTS = "cases searched pairs reverse_cases reverse_searched reverse_pairs"


@dataclass(frozen=True)
class PairCounts:
    """A group's matched pairs, counted in rows of the file.

    The `reverse` ones are the reference's, against like applicants of the group.
    """

    target: str
    attribute: str
    group: str
    cases: int
    searched: int
    pairs: int
    reverse_cases: int
    reverse_searched: int
    reverse_pairs: int


def _counted(matches: Matches) -> tuple[int, int, int]:
    return matches.cases, matches.searched, len(matches.pairs)


class MatchedPairAnalysis(Analysis[tuple[PairCounts, ...]]):
    name, page, section, empty = "pair_counts", "examination", "examination", ()
    depends_on, export = EXAMINATION_SETTINGS, "review"
    stored = list_of_records(PairCounts, f"target attribute group {_COUNTS}")

    def compute(self, rows: StudyRows) -> tuple[PairCounts, ...]:
        pairs = list(pair_files(rows.examination, rows.thresholds)) if rows.examination else []
        rows.details[self.name] = pairs
        audits = {audit.attribute: audit for audit in rows.own_audits if audit.segment is None}
        return tuple(
            PairCounts(each.target, each.attribute, each.group, *_counted(each.matches), *_counted(each.reverse))
            for each in pairs
            # A pair says who paid more, so a group of a few loans has no count of them.
            if (stage := rows.stages[each.target]).is_binary
            or audits[each.attribute].behind(each.group, stage) >= FEWEST_TO_JUDGE
        )

    def tables(self, results: Results) -> Iterator[ResultTable]:
        heading = f"attribute group target {_COUNTS}"
        yield ResultTable(self.name, heading, (cells(each, heading) for each in self.of(results)))

    def applies(self, results: Results) -> bool:
        return bool(results.study.existing) and super().applies(results)

    def row_tables(self, results: Results, rows: StudyRows | None, translator: Translator) -> RowTables:
        pairs = rows.details.get(self.name) if rows else None
        return file_review(results, rows.examination if rows else None, pairs or [], translator)

    def exhibits(self, results: Results, focus: Focus, translator: Translator) -> Iterator[Exhibit]:
        shown = [each for each in self.of(results) if each.attribute == focus.attribute and each.cases]
        reference, sentences = results.attributes[focus.attribute].reference, []
        for stage in dict.fromkeys(each.target for each in shown):
            lead = max((each for each in shown if each.target == stage), key=lambda each: each.pairs)
            if lead.pairs:
                counts = {"pairs": lead.pairs, "cases": lead.searched}
                counts |= {"reverse": lead.reverse_pairs, "reverse_cases": lead.reverse_searched}
                names = {"test": stage, "group": lead.group, "reference": reference}
                sentences.append(Headline(say(f"pairs.{results.stages[stage].kind}", **names, **counts)))
        view = View(headings("group stage cases pairs reverse_cases reverse_pairs"), [])
        for each in shown:
            sizes = each.searched, each.pairs, each.reverse_searched, each.reverse_pairs
            view.lines.append(
                (Entry(each.group), Entry(stage_title(each.target)), *(figure("count", n) for n in sizes))
            )
        method = say("pairs.method", uses=MOST_USES)
        cut = any(each.cases > each.searched or each.reverse_cases > each.reverse_searched for each in shown)
        most = say("pairs.most_searched", most=MOST_SEARCHED) if cut else None
        yield Exhibit(
            view,
            sentences,
            say("pairs.none" if have_controls(results.stages) else "pairs.no_controls"),
            _plot(shown, reference, translator) if any(each.pairs or each.reverse_pairs for each in shown) else None,
            joined([likely_only(results, focus.attribute), method, most]) if shown else None,
            introduction=joined([method, likely_only(results, *results.attributes)]) if self.of(results) else None,
            terms=headings("cases reverse_pairs") if shown else (),
            printed=Printed(self.title, plot=False, first_lines=True),
        )


def _plot(shown: list[PairCounts], reference: str, translator: Translator) -> DotPlot:
    dots, tr = dict[str, list[tuple[float, int]]](), translator.tr
    for row, each in enumerate(shown):
        dots.setdefault(each.group, []).append((each.pairs, row))
        dots.setdefault(reference, []).append((each.reverse_pairs, row))
    rows = [tr("{stage}: {group}", stage=stage_title(each.target), group=each.group) for each in shown]
    title = tr("Matched pairs each way, by the group that fared worse")
    return DotPlot(title, tr("Pairs"), rows, dots, 0.0, (0.0, max(n for x in dots.values() for n, _ in x)))
