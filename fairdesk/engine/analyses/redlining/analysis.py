"""Whether the lender takes fewer applications from minority tracts than its peers do: findings and tables."""

import math
from collections.abc import Iterable, Iterator

from fairdesk.engine.analyses.analysis import Analysis
from fairdesk.engine.analyses.redlining import exhibits
from fairdesk.engine.analyses.redlining.comparison import MATERIAL_ODDS, Comparison
from fairdesk.engine.analyses.redlining.screening import Lender, Screening, Tract, screen
from fairdesk.engine.audit.findings import Finding
from fairdesk.engine.audit.results import Results
from fairdesk.engine.audit.rows import StudyRows
from fairdesk.engine.base import FairDeskError, Message, Translator, say
from fairdesk.engine.base import storage as s
from fairdesk.engine.exhibits.exhibit import Exhibit, Focus
from fairdesk.engine.exhibits.phrases import joined
from fairdesk.engine.exhibits.sheet import ResultTable, cells, estimate_cells, with_limits
from fairdesk.engine.policies.records import ESTIMATE
from fairdesk.engine.policies.rule import Line

_COMPARISON = s.record(
    Comparison,
    **s.each(s.TEXT, "tracts records finding") | {"year": s.MAYBE_TEXT, "rank": s.optional(s.WHOLE), "odds": ESTIMATE},
    **s.each(s.WHOLE, "n inside peers peer_n peer_inside lenders flagged below") | {"whole_market": s.FLAG},
)
_TRACT = s.each(s.TEXT, "code shape") | s.each(s.WHOLE, "own peers market") | {"minority": s.MAYBE_NUMBER}
_SCREENING = s.record(
    Screening,
    **s.each(s.TEXTS, "area beside mapped") | s.each(s.list_of(_COMPARISON), "comparisons wider"),
    **s.each(s.MAYBE_MESSAGE, "reason no_map") | {"lender": s.TEXT, "notes": s.MESSAGES, "digests": s.map_of(s.TEXT)},
    lenders=s.list_of(s.record(Lender, lei=s.TEXT, n=s.WHOLE, inside=s.WHOLE, is_peer=s.FLAG)),
    bands=s.list_of(s.list_of(s.WHOLE)),
    tracts=s.list_of(s.record(Tract, in_area=s.FLAG, **_TRACT)),
)
_COUNTS = "year tracts records n inside share peers peer_n peer_inside peer_share shortfall"


def _line(each: Comparison) -> Line:
    odds = {name: None if x == math.inf else x for name, x in estimate_cells("odds_ratio", each.odds).items()}
    line = cells(each, f"{_COUNTS} rank lenders finding flagged") | odds | {"p_value": each.odds.p_value}
    return line | {"note": joined([each.odds.reason, *exhibits.cautions(each)])}


class RedliningAnalysis(Analysis[Screening | None]):
    name, page, section, empty, stored = "redlining", "redlining", "redlining", None, s.optional(_SCREENING)
    depends_on, by_attribute, hidden_if_empty = ("redlining",), False, True

    def compute(self, rows: StudyRows) -> Screening | None:
        table, settings = rows.context.table, rows.study.redlining
        if table is None or not (settings.market or any(x.step.key == "hmda.step.other_lenders" for x in table.steps)):
            return Screening(reason=say("redlining.get_market")) if any(dict(settings).values()) else None
        try:
            return screen(rows.study, table, rows.context.progress)
        except FairDeskError as error:
            return Screening(reason=error.message)

    def findings(self, results: Results, policy: str) -> Iterator[Finding]:
        """One, on majority-minority applications, unless only another comparison over all the years is material."""
        if not (found := self.of(results)) or policy != results.audited.name or not (line := exhibits.leading(found)):
            return
        race = next((name for name in results.attributes if "race" in name.casefold()), "race")
        yield Finding(
            *(self.name, race, line.tracts, "peers", "odds_ratio", "ratio", line.odds, MATERIAL_ODDS, line.finding),
            size=line.n,
            affected=max(line.shortfall or 0.0, 0.0),
            sentence=exhibits.shares(found, line),
            detail=exhibits.judged(line),
            label=say(f"redlining.{line.tracts}"),
        )

    def notes(self, results: Results) -> Iterable[Message]:
        found = self.of(results)
        return filter(None, [*self.limits(results), exhibits.beside(found) if found else None])

    def limits(self, results: Results) -> Iterator[Message]:
        if (found := self.of(results)) and (reason := found.reason or found.comparisons[0].odds.reason):
            yield say("redlining.untested", reason=reason)
        elif found and found.notes:
            yield say("redlining.noted", notes=joined(found.notes))

    def tables(self, results: Results) -> Iterator[ResultTable]:
        found = self.of(results) or Screening()
        heading = f"{_COUNTS} p_value {with_limits('odds_ratio')} rank lenders finding flagged note"
        absent: list[Line] = [{"finding": "not_measurable", "note": found.reason}] if found.reason else []
        yield ResultTable("redlining", heading, [*map(_line, found.comparisons), *absent])
        yield ResultTable("redlining_wider", heading, map(_line, found.wider))
        for name, names, lines in (
            ("lenders", "lei n inside is_peer", found.lenders),
            ("tracts", "code in_area minority own peers market", found.tracts),
        ):
            yield ResultTable(f"redlining_{name}", names, [cells(each, names) for each in lines])

    def exhibits(self, results: Results, focus: Focus, translator: Translator) -> Iterable[Exhibit]:
        found = self.of(results)
        return exhibits.of(found, translator) if found and found.comparisons else ()


ANALYSIS = RedliningAnalysis()
