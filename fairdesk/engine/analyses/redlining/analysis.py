"""Whether the lender takes fewer applications from minority tracts than its peers do: findings and tables."""

import math
from collections.abc import Iterable, Iterator
from typing import Any

from fairdesk.engine.analyses.analysis import Analysis
from fairdesk.engine.analyses.redlining import exhibits
from fairdesk.engine.analyses.redlining.comparison import MATERIAL_ODDS, Comparison
from fairdesk.engine.analyses.redlining.screening import Screening, screen
from fairdesk.engine.audit.findings import Finding
from fairdesk.engine.audit.results import Results
from fairdesk.engine.audit.rows import StudyRows
from fairdesk.engine.base import FairDeskError, Message, Translator, say
from fairdesk.engine.base import storage as s
from fairdesk.engine.exhibits.exhibit import Exhibit, Focus, Tract
from fairdesk.engine.exhibits.phrases import joined
from fairdesk.engine.exhibits.sheet import ResultTable, cells, estimate_cells
from fairdesk.engine.policies.records import list_of_records
from fairdesk.engine.policies.rule import Line

_LINES = list_of_records(Comparison, "year tracts records own theirs peers whole_market lenders odds rank finding")
_TRACTS = list_of_records(Tract, "code in_area minority own peers market shape")
_KEYS = "lender area lenders mapped no_map notes digests reason"
_COUNTS = "year tracts records n inside share peers peer_n peer_inside peer_share shortfall p_value"
_JUDGED = "odds_ratio odds_ratio_low odds_ratio_high rank lenders finding flagged note"


def _line(x: Comparison) -> Line:
    line = {name: None if y == math.inf else y for name, y in estimate_cells("odds_ratio", x.odds).items()}
    for side, share in (("", x.own), ("peer_", x.theirs)):
        line |= {f"{side}n": int(share.whole), f"{side}inside": int(share.part), f"{side}share": exhibits.rate(share)}
    line |= {"p_value": x.odds.p_value, "lenders": x.lenders[0], "flagged": x.lenders[1], "note": exhibits.cautions(x)}
    return line | cells(x, "year tracts records peers shortfall rank finding")


class RedliningAnalysis(Analysis[Screening | None]):
    name, page, section, empty = "redlining", "redlining", "redlining", None
    depends_on, by_attribute, hidden_if_empty = ("redlining",), False, True
    stored = s.optional(s.record(Screening, _KEYS, comparisons=_LINES, wider=_LINES, tracts=_TRACTS))

    def compute(self, rows: StudyRows) -> Screening | None:
        table, settings = rows.context.table, rows.study.redlining
        if table is None or not (settings.market or any(x.step.key == "hmda.step.other_lenders" for x in table.steps)):
            return Screening(reason=say("redlining.get_market")) if any(dict(settings).values()) else None
        try:
            return screen(rows.study, table, rows.context.progress)
        except FairDeskError as error:
            return Screening(reason=error.message)

    def findings(self, results: Results, policy: str) -> Iterator[Finding]:
        if (found := self.of(results)) and policy == results.audited.name and (line := exhibits.leading(found)):
            race = next((name for name in results.attributes if "race" in name.casefold()), "race")
            own = self.name, race, line.tracts, "peers", "odds_ratio", "ratio", line.odds, MATERIAL_ODDS, line.finding
            label, words, detail = say(f"redlining.{line.tracts}"), exhibits.shares(found, line), exhibits.judged(line)
            yield Finding(*own, line.own.whole, sentence=words, detail=detail, label=label)

    def notes(self, results: Results) -> Iterable[Message]:
        return [*self.limits(results), *exhibits.beside(self.of(results) or Screening())]

    def limits(self, results: Results) -> Iterator[Message]:
        found = self.of(results) or Screening()
        if said := joined([found.reason, *(each.odds.reason for each in found.comparisons[:1]), *found.notes]):
            yield say("redlining.noted", notes=said)

    def tables(self, results: Results) -> Iterator[ResultTable]:
        found, heading = self.of(results) or Screening(), f"{_COUNTS} {_JUDGED}"
        absent: list[Line] = [{"finding": "not_measurable", "note": found.reason}] if found.reason else []
        yield ResultTable("redlining", heading, [*map(_line, found.comparisons), *absent])
        yield ResultTable("redlining_wider", heading, map(_line, found.wider))
        lenders = (dict[str, Any](lei=x, n=y[0], inside=y[1], peer=y[2] > 0) for x, y in found.lenders.items())
        yield ResultTable("redlining_lenders", "lei n inside peer", lenders)

    def exhibits(self, results: Results, focus: Focus, translator: Translator) -> Iterable[Exhibit]:
        return exhibits.of(found, translator) if (found := self.of(results)) and found.comparisons else ()
