"""How many matched pairs there are, each way. The pairs themselves are applicants' rows, and are only exported."""

from collections.abc import Iterator
from dataclasses import dataclass

from fairdesk.engine.analyses.analysis import Analysis
from fairdesk.engine.audit.rows import StudyRows
from fairdesk.engine.data.estimation.probabilities import LIKELY
from fairdesk.engine.display.document import Block
from fairdesk.engine.display.focus import Focus
from fairdesk.engine.display.phrases import Headline, joined
from fairdesk.engine.display.plot import DotPlot
from fairdesk.engine.display.sheet import ResultTable, cells
from fairdesk.engine.display.view import Entry, View, figure, headings
from fairdesk.engine.display.writer import Writer
from fairdesk.engine.examination.matched_pairs import MOST_SEARCHED, MOST_USES, Matches
from fairdesk.engine.examination.sample import Target
from fairdesk.engine.i18n import Message, Translator, say
from fairdesk.engine.measure.sizes import FEWEST_TO_JUDGE
from fairdesk.engine.results import Results
from fairdesk.engine.storage import schema as s

_COUNTS = "cases searched pairs reverse_cases reverse_searched reverse_pairs"


@dataclass(frozen=True)
class PairCounts:
    """In rows of the file. The `reverse` ones are the reference's, against like applicants of the group."""

    target: Target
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


def likely_only(results: Results, *attributes: str) -> Message | None:
    estimated = tuple(name for name in attributes if results.attributes[name].estimated)
    return say("pairs.likely", attributes=estimated, least=round(100 * LIKELY)) if estimated else None


class MatchedPairAnalysis(Analysis[tuple[PairCounts, ...]]):
    name, page, section, empty = "pair_counts", "examination", "examination", ()
    in_summary = False
    stored = s.list_of(s.record(PairCounts, **s.each(s.TEXT, "target attribute group"), **s.each(s.WHOLE, _COUNTS)))

    def compute(self, rows: StudyRows) -> tuple[PairCounts, ...]:
        """A pair says who paid more, so a group of a few loans has no count of them."""
        audits = {audit.attribute: audit for audit in rows.own_audits if audit.segment is None}
        return tuple(
            PairCounts(each.target, each.attribute, each.group, *_counted(each.matches), *_counted(each.reverse))
            for each in rows.pairs
            if each.target != "price" or audits[each.attribute].behind(each.group, "price") >= FEWEST_TO_JUDGE
        )

    def tables(self, results: Results) -> Iterator[ResultTable]:
        heading = f"attribute group target {_COUNTS}"
        yield ResultTable(self.name, heading, (cells(each, heading) for each in self.of(results)))

    def title(self, translator: Translator) -> str:
        return translator.tr("Matched pairs")

    def has_tab(self, results: Results) -> bool:
        return bool(results.study.existing) and super().has_tab(results)

    def _shown(self, results: Results, focus: Focus) -> list[PairCounts]:
        return [each for each in self.of(results) if each.attribute == focus.attribute and each.cases]

    def findings(self, results: Results, focus: Focus) -> Iterator[Headline]:
        shown, reference = self._shown(results, focus), results.attributes[focus.attribute].reference
        for target in dict.fromkeys(each.target for each in shown):
            lead = max((each for each in shown if each.target == target), key=lambda each: each.pairs)
            if lead.pairs:
                counts = {"pairs": lead.pairs, "cases": lead.searched}
                counts |= {"reverse": lead.reverse_pairs, "reverse_cases": lead.reverse_searched}
                yield Headline(say(f"pairs.{target}", group=lead.group, reference=reference, **counts))

    def why_none(self, results: Results, focus: Focus, translator: Translator) -> str:
        return translator.render(say("pairs.none" if any(results.controls.values()) else "pairs.no_controls"))

    def view(self, results: Results, focus: Focus) -> View:
        lines = [
            (
                Entry(each.group),
                Entry(say(f"stage.{each.target}")),
                *(figure("count", n) for n in (each.searched, each.pairs, each.reverse_searched, each.reverse_pairs)),
            )
            for each in self._shown(results, focus)
        ]
        return View(headings("group stage cases pairs reverse_cases reverse_pairs"), list(lines))

    def remark(self, results: Results, focus: Focus) -> Message | None:
        if not (shown := self._shown(results, focus)):
            return None
        method = say("pairs.method", uses=MOST_USES)
        cut = any(each.cases > each.searched or each.reverse_cases > each.reverse_searched for each in shown)
        most = say("pairs.most_searched", most=MOST_SEARCHED) if cut else None
        return joined([likely_only(results, focus.attribute), method, most])

    def plot(self, results: Results, focus: Focus, translator: Translator) -> DotPlot | None:
        if not any(each.pairs or each.reverse_pairs for each in self._shown(results, focus)):
            return None
        shown, reference = self._shown(results, focus), results.attributes[focus.attribute].reference
        dots, tr = dict[str, list[tuple[float, int]]](), translator.tr
        for row, each in enumerate(shown):
            dots.setdefault(each.group, []).append((each.pairs, row))
            dots.setdefault(reference, []).append((each.reverse_pairs, row))
        rows = [tr("{stage}: {group}", stage=say(f"stage.{each.target}"), group=each.group) for each in shown]
        title = tr("Matched pairs each way, by the group that fared worse")
        return DotPlot(title, tr("Pairs"), rows, dots, 0.0, (0.0, max(n for x in dots.values() for n, _ in x)))

    def terms(self, results: Results) -> list[str]:
        return list(headings("cases reverse_pairs")) if self.of(results) else []

    def blocks(self, writer: Writer, results: Results, focus: Focus) -> list[Block]:
        return writer.table(self.view(results, focus), self.title(writer.translator))

    def introduction(self, results: Results) -> Message | None:
        notes = [say("pairs.method", uses=MOST_USES), likely_only(results, *results.attributes)]
        return joined(notes) if self.of(results) else None


ANALYSIS = MatchedPairAnalysis()
