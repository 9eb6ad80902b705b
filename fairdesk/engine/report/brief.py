"""The brief: two pages from which a committee decides. They also open the full report."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from fairdesk.engine.analyses import drivers, proxies
from fairdesk.engine.display.document import Block, CellStyle, NewPage, ReportTable, Style, Text
from fairdesk.engine.display.fitting import Part, fitted, shortened
from fairdesk.engine.display.focus import Focus
from fairdesk.engine.display.layout import estimated_height
from fairdesk.engine.display.phrases import joined, policy_title, threshold_basis
from fairdesk.engine.display.view import View
from fairdesk.engine.display.writer import Writer
from fairdesk.engine.i18n import Message, say
from fairdesk.engine.project import Project
from fairdesk.engine.report import proposal
from fairdesk.engine.report.grid import Grid, findings_grid
from fairdesk.engine.report.recommendation import other_attributes
from fairdesk.engine.report.sections.periods import PeriodSummary, period_verdicts
from fairdesk.engine.report.summary import is_for_the_analyst, limitations, summarise
from fairdesk.engine.report.verdict import (
    NOT_APPROVALS,
    Lead,
    caveat_on,
    further_findings,
    lead_finding,
    small_file_warning,
    what_was_measured,
)
from fairdesk.engine.results import Candidate, Results

MOST_WORDS = 300
"""Of prose on the first page: outside its tables and its picture."""
LONGEST_SENTENCE, LONGEST_VERDICT, LONGEST_CELL = 600, 280, 110
COMMENT_ROOM = 130
ROLES = ("author", "reviewer", "chair")


@dataclass(frozen=True)
class Brief:
    """`periods` begin with the study's own. On each page, what matters most is added first, while it fits."""

    writer: Writer
    project: Project
    results: Results
    comment: str
    periods: Sequence[PeriodSummary]

    def blocks(self, head: Sequence[Block], room: float) -> list[Block]:
        grid = findings_grid(self.results)
        lead, candidate = lead_finding(self.results, grid), proposal.proposed(self.results, self.project.chosen)
        first = [Part(head), *self._findings(grid, lead), *self._proposal(candidate), *self._asked(lead, candidate)]
        second = [
            *self._why(grid, lead),
            *self._considered(candidate),
            *self._not_shown(grid),
            *self._monitored(candidate),
            Part([*self._excerpt(), self._signatures()]),
        ]
        return [*fitted(first, room, MOST_WORDS), NewPage(), *fitted(second, room)]

    def _text(self, words: Message | str | None, style: Style = "body", most: int = LONGEST_SENTENCE) -> list[Text]:
        """Cut short, since a name may be of any length."""
        text = self.writer.text(words, style)
        return [replace(text, text=shortened(" ".join(text.text.split("\n")), most))] if words else []

    def _listed(self, sentences: Sequence[Message], section: str, *ranks: int) -> Part:
        """Bullets, of which the first have their own ranks and the rest the last. It says where any others are."""
        bullets = [
            x
            for each in dict.fromkeys(map(self.writer.translator.render, sentences))
            for x in self._text(each, "bullet")
        ]
        more = self._text(say("brief.more", section=say(f"report.{section}")), "small")
        return Part.growing(lambda n: [*bullets[:n], *(more if n < len(bullets) else ())], len(bullets), ranks)

    def _table(self, view: View, style: CellStyle) -> list[Block]:
        def short(line: tuple[Text, ...]) -> tuple[Text, ...]:
            return tuple(replace(each, text=shortened(each.text, LONGEST_CELL)) for each in line)

        found = self.writer.table(view, notes=False, style=style)
        return [replace(x, lines=tuple(map(short, x.lines))) for x in found if isinstance(x, ReportTable)]

    def _findings(self, grid: Grid, lead: Lead) -> Iterator[Part]:
        results = self.results
        second = joined([lead.second, *small_file_warning(results), caveat_on(results, lead.gap)])
        yield Part([*self._text(say("brief.question"), "small"), *self._text(lead.first, "lead", LONGEST_VERDICT)])
        yield Part(self._text(second))
        yield self._listed([each.message for each in further_findings(results)], "disparities", 3, 8)
        unjudged = say("grid.key_unjudged") if any(each.finding is None for each in grid.gaps) else None

        def table(rows: int) -> list[Block]:
            more = say("brief.more", section=say("report.disparities")) if rows < len(grid.attributes) else None
            key = [say("grid.key"), unjudged] if rows else []
            notes = self._text(joined([*key, what_was_measured(results), more]), "small")
            return [*self._table(grid.view(rows), "grid"), *notes]

        yield Part.growing(table, len(grid.attributes) * bool(grid.gaps), (0, 1, 1, 5, 7))
        yield Part.optional(self.writer.figure("lead"), 4)

    def _proposal(self, candidate: Candidate | None) -> Iterator[Part]:
        results, verdict = self.results, proposal.default_verdict(self.results)
        if self.project.chosen and self.project.chosen not in results.candidates:
            yield Part(self._text(say("report.chosen_gone", policy=self.project.chosen)))
        if not results.remedies or not candidate or candidate is results.base:
            if verdict and not candidate:
                yield Part(self._text(say("brief.no_proposal"), "topic"))
                yield Part(self._text(proposal.why_no_proposal(results, verdict)))
            elif results.study.repair and not verdict:
                why = joined(each.message for each in summarise(results).remedies) if results.complete else None
                yield Part(
                    [*self._text(say("brief.no_proposal"), "topic"), *self._text(why or say("report.no_options"))]
                )
            yield Part.optional(self._table(proposal.today_against(results, None), "figure") if verdict else [], 6)
            return
        limit = proposal.limit_of(results, candidate, self.project.limit)
        held_out = say("brief.held_out", applicants=candidate.total.applicants) if candidate.rows == "test" else None
        yield Part(
            [
                *self._text(say("brief.proposal", policy=policy_title(candidate.policy)), "topic", LONGEST_VERDICT),
                *self._table(proposal.today_against(results, candidate), "figure"),
                *self._text(
                    joined([proposal.what_it_does(results, candidate), proposal.above_limit(candidate, limit)])
                ),
            ]
        )
        yield Part.optional(self._text(held_out, "small"), 2)
        cautions = [each for each in proposal.short_notes(candidate) if each.key != "caution.bad_rate"]
        yield self._listed(cautions, "alternatives", 0, 1, 2, 6)

    def _asked(self, lead: Lead, candidate: Candidate | None) -> Iterator[Part]:
        results = self.results
        if candidate:
            review = [say("brief.after_review")] * (candidate.policy.attribute_use == "training")
            sentences = [self._adoption(candidate), *review, self._whose_choice(candidate)]
        elif lead.finding == "material":
            sentences = [say("brief.ask.unremedied" if results.verdicts else "brief.ask.material")]
        else:
            sentences = [say("brief.ask.inconclusive" if lead.finding == "inconclusive" else "brief.ask.note")]
        audit_only = None if results.study.repair else say("brief.audit_only")
        yield Part([*self._text(say("brief.asked"), "topic"), *self._text(joined([*sentences, audit_only]))])
        yield self._listed(list(period_verdicts(self.periods[1:])), "periods", 1)

    def _adoption(self, candidate: Candidate) -> Message:
        results = self.results
        if candidate is results.audited or not results.remedies:
            return say("brief.keep" if candidate.name == "existing" else "brief.adopt_as_it_is")
        if candidate.policy.attribute_use == "decision":
            return say("brief.benchmark")
        limit = proposal.limit_of(results, candidate, self.project.limit)
        if proposal.above_limit(candidate, limit) and (candidate.gap.value or 0) >= (results.base.gap.value or 0):
            return say("brief.unproven")
        return say(
            "brief.adopt_unlimited" if limit is None else "brief.adopt",
            attribute=results.remedies.attribute,
            limit=limit,
        )

    def _whose_choice(self, candidate: Candidate) -> Message:
        if candidate.name != self.project.chosen:
            return say("brief.is_recommended")
        results = self.results
        if candidate.name in (each.recommended for each in results.verdicts):
            return say("brief.is_chosen")
        limit = proposal.limit_of(results, candidate, self.project.limit)
        if not (verdict := proposal.verdict_at(results, limit)) or verdict not in results.verdicts:
            return say("brief.is_choice")
        return say("brief.is_own_choice" if verdict.recommended else "brief.is_choice_alone")

    def _why(self, grid: Grid, lead: Lead) -> Iterator[Part]:
        focus = causes_focus(self.results, grid)
        found = [x.message for each in (drivers, proxies) for x in each.ANALYSIS.findings(self.results, focus)]
        of_approvals = say("brief.why_approvals") if found and lead.gap and lead.gap.measure in NOT_APPROVALS else None
        yield Part([*self._text(say("brief.why"), "topic"), *self._text(of_approvals)])
        yield self._listed(found or [self.results.skipped.get("drivers", say("brief.no_cause"))], "causes", 0, 5)
        yield Part.optional(self.writer.figure("why"), 4)

    def _considered(self, candidate: Candidate | None) -> Iterator[Part]:
        results = self.results
        limit = proposal.limit_of(results, candidate, self.project.limit) if candidate else None
        if not (verdict := proposal.verdict_at(results, limit)):
            return
        view = proposal.options_at(results, verdict, candidate.name if candidate else None)
        tried = sum(each.policy.setting is not None for each in results.candidates.values())
        why = verdict.why if candidate and candidate.name == verdict.recommended else None
        because = say("brief.because", why=why) if why else None
        lead = joined([because, say("brief.considered_lead", limit=verdict.limit, tried=tried) if view.lines else None])
        yield Part([*self._text(say("brief.considered"), "topic"), *self._text(lead)] if lead else [])
        yield Part.growing(
            lambda n: self._table(replace(view, lines=view.lines[:n]), "cell"), len(view.lines), (1, 1, 1, 3)
        )
        others = other_attributes(results, candidate) if candidate else None
        yield Part.optional(self._text(others and say("brief.other_attributes", **others.values)), 2)

    def _not_shown(self, grid: Grid) -> Iterator[Part]:
        results = self.results
        screening = say("brief.screening", basis=threshold_basis(results))
        absent = [
            say("brief.not_measured", measure=say(f"grid.{each}"), reason=reason)
            for each in grid.measures
            if each not in grid.measured and isinstance(reason := grid.cells[grid.attributes[0], each], Message)
        ]
        limits = [each for each in limitations(results) if not is_for_the_analyst(each)]
        yield Part([*self._text(say("brief.not_shown"), "topic"), *self._text(screening, "bullet")])
        yield self._listed(limits, "limitations", 0, 1, 2, 3, 7)
        yield Part.optional([x for each in absent for x in self._text(each, "bullet")], 6)

    def _monitored(self, candidate: Candidate | None) -> Iterator[Part]:
        remedies = self.results.remedies
        limit = proposal.limit_of(self.results, candidate, self.project.limit) if candidate else None
        plan = say("brief.monitor_findings")
        if remedies and limit is not None:
            plan = say("brief.monitor_limit", attribute=remedies.attribute, limit=limit)
        yield Part([*self._text(say("brief.monitored"), "topic"), *self._text(plan)])

    def _excerpt(self) -> list[Block]:
        start, most, writer = self.comment, len(self.comment), self.writer
        while is_too_long(writer, start):
            most = min(2000, most * 9 // 10)
            start = shortened(self.comment, most)
        more = self._text(say("report.more_comment", section=say("report.comment")), "small")
        quote = [writer.text(start, "quote"), *(more if start != self.comment else [])] if self.comment else []
        return writer.under(say("report.comment"), quote)

    def _signatures(self) -> ReportTable:
        text, names = self.writer.text, self.project.study.signatories
        titles = tuple(text(say(f"report.sign.{each}"), "column") for each in ("role", "name", "date", "signature"))
        lines = tuple(
            tuple(text(x, "cell") for x in (say(f"report.sign.{each}"), shortened(getattr(names, each), 50), "", ""))
            for each in ROLES
        )
        return ReportTable(titles, lines, (False,) * 4, to_sign=True)


def is_too_long(writer: Writer, comment: str) -> bool:
    return estimated_height([writer.text(comment, "quote")]) > COMMENT_ROOM


def causes_focus(results: Results, grid: Grid) -> Focus:
    """The brief's causes are those of the gap in its verdict or, if that is not in approvals, of the next."""
    approvals = {at: x for at, x in grid.cells.items() if at[1] not in NOT_APPROVALS}
    if not (gap := lead_finding(results, replace(grid, cells=approvals)).gap):
        return Focus(results.audited.name, next(iter(results.attributes)), analysis="drivers")
    return Focus(results.audited.name, gap.attribute, group=gap.disparity.group, analysis="drivers")
