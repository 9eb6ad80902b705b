"""The brief: two pages from which a committee decides. They also open the full report."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

from fairdesk.engine.analyses.matched_pairs.conclusions import ConclusionAnalysis
from fairdesk.engine.analyses.overrides.analysis import OverrideAnalysis
from fairdesk.engine.analyses.registry import ANALYSES, findings_of
from fairdesk.engine.analyses.restitution.analysis import RestitutionAnalysis
from fairdesk.engine.audit.findings import Finding
from fairdesk.engine.audit.results import Candidate, Results
from fairdesk.engine.base import Message, say
from fairdesk.engine.exhibits.document import Block, CellStyle, NewPage, ReportTable, Style, Text
from fairdesk.engine.exhibits.finding_words import needs_score, statement
from fairdesk.engine.exhibits.layout import estimated_height
from fairdesk.engine.exhibits.phrases import joined, policy_title, threshold_basis
from fairdesk.engine.exhibits.view import View
from fairdesk.engine.exhibits.writer import Writer
from fairdesk.engine.project.project import Project, for_new_applicants
from fairdesk.engine.report import advice, proposal
from fairdesk.engine.report.gaps import estimated_eod
from fairdesk.engine.report.grid import Grid, findings_grid
from fairdesk.engine.report.sections.periods import SUSPECT, PeriodSummary, period_verdicts
from fairdesk.engine.report.summary import limitations, remedy_headlines
from fairdesk.engine.report.verdict import (
    Lead,
    causes_focus,
    further_findings,
    is_on_approvals,
    lead_of,
    on_redlining,
    what_was_measured,
)
from fairdesk.engine.stats.stages import DENIAL

SPARE = 6


class Part:
    """Some blocks of a page. It grows a step at a time, and the steps of the lowest rank are taken first."""

    def __init__(self, blocks: Sequence[Block]) -> None:
        self.after: Callable[[int], Sequence[Block]] = lambda _: blocks
        self.ranks: list[int] = []

    @classmethod
    def growing(cls, after: Callable[[int], Sequence[Block]], steps: int, ranks: Sequence[int]) -> "Part":
        """`after` gives its blocks after so many steps. The last of `ranks` is that of any further step."""
        part = cls(())
        part.after, part.ranks = after, [ranks[min(step, len(ranks) - 1)] for step in range(steps)]
        return part

    @classmethod
    def optional(cls, blocks: Sequence[Block], rank: int) -> "Part":
        return cls.growing(lambda steps: blocks if steps else (), 1, (rank,))


def fitted(
    parts: Sequence[Part], edit: Callable[[list[Block]], list[Block]], room: float, most_words: int | None = None
) -> list[Block]:
    def page(steps: list[int]) -> list[Block]:
        return edit([block for part, own in zip(parts, steps, strict=True) for block in part.after(own)])

    taken = [0] * len(parts)
    in_turn = sorted((x, at, step) for at, part in enumerate(parts) for step, x in enumerate(part.ranks))
    for rank, place, step in in_turn:
        if taken[place] == step:
            blocks = page(more := [*taken[:place], step + 1, *taken[place + 1 :]])
            words = (len(each.text.split(" ")) for each in blocks if isinstance(each, Text))
            is_wordy = most_words is not None and rank > 1 and sum(words) > most_words
            if estimated_height(blocks) <= room - SPARE and not is_wordy:
                taken = more
    return page(taken)


def shortened(text: str, most: int) -> str:
    """Cut between words, so that no figure loses its last digits."""
    if len(text) <= most:
        return text
    return f"{text[:most].rpartition(' ')[0].rstrip() or text[: most - 1]}…"


MOST_WORDS = 300
"""Of prose on the first page: outside its tables and its picture. The first cautions and periods go beyond it."""
LONGEST_SENTENCE, LONGEST_VERDICT, LONGEST_CELL = 600, 280, 110
COMMENT_ROOM, MOST_LISTED, MOST_COLUMNS, MOST_OTHERS = 130, 8, 5, 3
ASKED = ("breached", "incomplete", "suspect")
ROLES = ("author", "reviewer", "chair")


@dataclass(frozen=True)
class Brief:
    """The builder of the brief.

    `periods` begin with the study's own. On each page, what matters most is added first, while it fits.
    """

    writer: Writer
    project: Project
    results: Results
    comment: str
    periods: Sequence[PeriodSummary]

    def blocks(self, head: Sequence[Block], room: float) -> list[Block]:
        findings = findings_of(self.results)
        grid = findings_grid(self.results, findings).narrowed(findings, MOST_COLUMNS)
        lead, candidate = lead_of(self.results, findings), proposal.proposed(self.results, self.project.chosen)
        limit = proposal.limit_of(self.results, candidate, self.project.limit) if candidate else None
        first = [
            Part(head),
            *self._findings(findings, grid, lead),
            *self._proposal(candidate, limit),
            Part([x for each in self.results.warnings if each.kind == "agreement" for x in self._text(each, "large")]),
            *self._asked(lead, candidate, limit),
        ]
        once = partial(self.writer.once, results=self.results)
        front = fitted(first, once, room, MOST_WORDS)
        second = [
            *self._redlining(findings, front),
            *self._workings(candidate),
            *self._why(findings),
            *self._considered(candidate, limit),
            *self._not_shown(grid),
            *self._monitored(candidate, limit),
            Part([*self._excerpt(), self._signatures()]),
        ]
        return [*front, NewPage(), *fitted(second, once, room)]

    def _text(self, words: Message | str | None, style: Style = "body", most: int = LONGEST_SENTENCE) -> list[Text]:
        """Cut short, since a name may be of any length."""
        text = self.writer.text(words, style)
        return [replace(text, text=shortened(" ".join(text.text.split("\n")), most))] if words else []

    def _topic(self, heading: str, words: Message | None, style: Style = "body") -> Part:
        return Part([*self._text(say(heading), "topic"), *self._text(words, style)])

    def _listed(self, sentences: Sequence[Message], section: str, *ranks: int, style: Style = "bullet") -> Part:
        """Bullets, of which the first have their own ranks and the rest the last. It says where any others are."""
        distinct = dict.fromkeys(map(self.writer.translator.render, sentences))
        bullets = [x for each in distinct for x in self._text(each, style)]
        more = self._text(say("brief.more", section=say(f"report.{section}")), "small")
        return Part.growing(lambda n: [*bullets[:n], *(more if n < len(bullets) else ())], len(bullets), ranks)

    def _table(self, view: View, style: CellStyle) -> list[Block]:
        def short(line: tuple[Text, ...]) -> tuple[Text, ...]:
            return tuple(replace(each, text=shortened(each.text, LONGEST_CELL)) for each in line)

        found = self.writer.table(view, notes=False, style=style)
        return [replace(x, lines=tuple(map(short, x.lines))) for x in found if isinstance(x, ReportTable)]

    def _findings(self, findings: list[Finding], grid: Grid, lead: Lead) -> Iterator[Part]:
        results = self.results
        yield Part(self._text(say("brief.question"), "small"))
        if breach := next((each for each in self.periods[1:][-1:] if each.period.breached), None):
            yield Part(self._text(say("brief.breach", period=breach.title), "lead", LONGEST_VERDICT))
            yield self._listed(breach.period.limit.reasons or [breach.verdict], "periods", 0, 1, 3, 8)
            in_study = say("brief.in_study", file=results.provenance.file)
            yield Part(self._text(joined([in_study, lead.first, lead.caution, lead.second])))
        else:
            large = [x for each in (lead.first, lead.caution) for x in self._text(each, "lead", LONGEST_VERDICT)]
            yield Part([*large, *self._text(lead.second)])
        yield Part([x for each in RestitutionAnalysis().notes(results) for x in self._text(each)])
        immaterial = on_redlining([each for each in findings if not each.is_material], lead)
        concluded = ConclusionAnalysis().notes(results)
        yield Part.optional([x for each in (*immaterial, *concluded) for x in self._text(each)], 1)
        others = [x for x in findings[1:] if x in grid.shown and x.is_material and x.may_lead and not x.favours]
        stated = [x for each in others[:MOST_OTHERS] for x in self._text(statement(results, each), "bullet")]
        yield Part.growing(lambda lines: stated[:lines], len(stated), (2, 3))
        sentences, further = further_findings(results, findings, grid)

        def listed(lines: int) -> list[Text]:
            more = say("findings.left_out", n=further - lines) if further > lines else None
            return [*(x for each in sentences[:lines] for x in self._text(each, "bullet")), *self._text(more, "small")]

        yield Part.growing(listed, min(len(sentences), MOST_LISTED), (3, 8))

        def table(steps: int) -> list[Block]:
            """Every attribute has its row before a test in which nothing is material has its column."""
            shown = grid.narrowed(findings, MOST_COLUMNS, every_test=steps > len(grid.attributes))
            is_part = steps < len(grid.attributes) or shown.measured != grid.measured
            more = say("brief.more", section=say("report.disparities")) if is_part else None
            unjudged = say("grid.key_unjudged") if any(each.judgement is None for each in shown.shown) else None
            notes = joined([*([say("grid.key"), unjudged] if steps else []), what_was_measured(results), more])
            return [*self._table(shown.view(steps), "grid"), *self._text(notes, "small")]

        yield Part.growing(table, (len(grid.attributes) + 1) * bool(grid.shown), (0, 1, 1, 3, 7))
        is_map = lead.finding and lead.finding.label and not self.writer.figure("lead")
        yield Part.optional(self.writer.figure("map" if is_map else "lead"), 1 if is_map else 4)

    def _redlining(self, findings: list[Finding], front: list[Block]) -> Iterator[Part]:
        """A material finding on tracts with its map, unless the first page has that."""
        picture = self.writer.figure("map")
        for each in (x for x in findings if x.label and x.is_material and not (picture and picture[0] in front)):
            words = joined([*([] if each is findings[0] else [each.sentence, each.detail]), say("redlining.screening")])
            yield Part([*self._text(say("tab.redlining"), "topic"), *self._text(words), *picture])

    def _proposal(self, candidate: Candidate | None, limit: float | None) -> Iterator[Part]:
        results, verdict = self.results, proposal.verdict_at(self.results)
        if self.project.chosen and self.project.chosen not in results.candidates:
            yield Part(self._text(say("report.chosen_gone", policy=self.project.chosen)))
        if not results.remedies or not candidate or candidate is results.base:
            if verdict and not candidate:
                yield self._topic("brief.no_proposal", advice.why_no_proposal(results))
            elif results.study.repair and not verdict:
                why = joined(each.message for each in remedy_headlines(results)) if results.complete else None
                yield self._topic("brief.no_proposal", why or say("report.no_options"))
            yield Part.optional(self._table(proposal.today_against(results, None), "figure") if verdict else [], 6)
            return
        left = advice.gap_left(results, candidate) if candidate is proposal.proposed(results, None) else None
        does = advice.what_it_does(results, candidate), None if left and left.kind == "within_threshold" else left
        held_out = say("brief.held_out", applicants=candidate.total.applicants) if candidate.rows == "test" else None
        figures = self._table(proposal.today_against(results, candidate, ranged=True), "figure")
        title = self._text(say("brief.proposal", policy=policy_title(candidate.policy)), "topic", LONGEST_VERDICT)
        title += self._text(candidate.policy.change if candidate.name in results.what_ifs else None, "large")
        yield Part([*title, *figures, *self._text(joined([*does, proposal.above_limit(candidate, limit)]), "large")])
        if held_out and candidate is not proposal.proposed(results, None):
            held_out = say("brief.picked")
        bounded = say("brief.with_conditions") if candidate.policy.rule.reach.conditions else None
        yield Part(self._text(joined([held_out, say("brief.between"), bounded]), "small"))
        cautions = [each for each in proposal.short_notes(candidate) if each.kind != "bad_rate"]
        yield self._listed(cautions, "alternatives", 0, 1, 2, 6, style="large")

    def _workings(self, candidate: Candidate | None) -> Iterator[Part]:
        """Why it is proposed, the policy that costs nothing, the reach, and a card's two costs."""
        results = self.results
        free = advice.no_cost_policy(results, candidate)
        if candidate and results.remedies:
            why = advice.why_proposed(results, candidate)
            if results.remedies.no_cost == candidate.name:
                why, free = joined([why, free]), None
            found = [advice.card_costs(results, candidate), *candidate.policy.rule.reach.describe()]
            yield self._topic("brief.workings", why or self._whose_choice(candidate))
            yield self._listed(list(filter(None, found)), "alternatives", 0, 1, 2, 6)
        yield self._topic("brief.free", free) if free else Part([])

    def _asked(self, lead: Lead, candidate: Candidate | None, limit: float | None) -> Iterator[Part]:
        results = self.results
        if candidate:
            review = [say("brief.after_review")] * (candidate.policy.attribute_use == "training")
            sentences = [self._adoption(candidate, limit), *review, self._whose_choice(candidate)]
            if (x := lead.finding) and x.is_material and not x.label and not is_on_approvals(x):
                sentences.append(say("brief.ask.elsewhere"))
        elif lead.judgement == "material":
            sentences = [say("brief.ask.unremedied" if results.verdicts else "brief.ask.material")]
        else:
            is_open = lead.judgement == "inconclusive" and not (lead.finding and lead.finding.explained)
            sentences = [say("brief.ask.inconclusive" if is_open else "brief.ask.note")]
        if lead.finding and lead.finding.label and lead.finding.is_material:
            sentences = [say("brief.ask.redlining"), *(sentences if candidate else ()), say("redlining.screening")]
        if needs_score(results, lead.finding):
            sentences = [say("brief.ask.score"), *(sentences if candidate else ())]
        for latest in self.periods[1:][-1:]:
            if (topic := "suspect" if SUSPECT in latest.period.limit.reasons else latest.period.limit.status) in ASKED:
                others = (each for each in sentences if topic != "breached" and each != say("brief.ask.note"))
                sentences = [say(f"brief.ask.{topic}", period=latest.title), *others]
        audit_only = None if results.study.repair else say("brief.audit_only")
        yield self._topic("brief.asked", joined([*sentences, audit_only]), "large")
        yield self._listed(list(period_verdicts(self.periods[1:])), "periods", 0, 1)

    def _adoption(self, candidate: Candidate, limit: float | None) -> Message:
        results = self.results
        if candidate is results.audited or not results.remedies:
            return say("brief.keep" if candidate.name == "existing" else "brief.adopt_as_it_is")
        if candidate.policy.attribute_use == "decision":
            return say("brief.benchmark")
        no_narrower = (candidate.gap.value or 0) >= (results.base.gap.value or 0)
        is_unproven = no_narrower and proposal.above_limit(candidate, limit)
        if against := advice.objection(results, candidate, limit):
            return say("then", first=against, second=say("brief.unproven" if is_unproven else "brief.despite"))
        if is_unproven:
            return say("brief.unproven")
        key = "brief.adopt_unlimited" if limit is None else "brief.adopt"
        return advice.pilot_asked(results, candidate) or say(key, attribute=results.remedies.attribute, limit=limit)

    def _whose_choice(self, candidate: Candidate) -> Message:
        if candidate.name != self.project.chosen:
            return say("brief.is_recommended")
        results = self.results
        if not results.proposal:
            return say("brief.is_choice_alone" if results.verdicts else "brief.is_choice")
        return say("brief.is_chosen" if candidate.name == results.proposal.policy else "brief.is_own_choice")

    def _why(self, findings: list[Finding]) -> Iterator[Part]:
        focus, translator = causes_focus(self.results, findings), self.writer.translator
        analyses = ANALYSES["drivers"], ANALYSES["proxies"]
        exhibits = (x for each in analyses for x in each.exhibits(self.results, focus, translator))
        found = [*OverrideAnalysis().against(self.results, focus.attribute, focus.group or "")]
        found += [each.message for exhibit in exhibits for each in exhibit.sentences]
        of_approvals = say("brief.why_approvals") if found and findings and not is_on_approvals(findings[0]) else None
        on = [(x.attribute, x.group, x.measure) for x in findings if x.is_material and x.segment is None]
        left = say("brief.why_unexplained") if found and (focus.attribute, focus.group, DENIAL.adjusted) in on else None
        yield self._topic("brief.why", joined([of_approvals, left]))
        yield self._listed(found or [self.results.skipped.get("drivers", say("brief.no_cause"))], "causes", 0, 5)
        yield Part.optional(self.writer.figure("why"), 4)

    def _considered(self, candidate: Candidate | None, limit: float | None) -> Iterator[Part]:
        results = self.results
        if not (verdict := proposal.verdict_at(results, limit)):
            return
        view = proposal.options_at(results, verdict, candidate.name if candidate else None)
        tried = sum(each.policy.setting is not None for each in results.candidates.values())
        if view.lines:
            yield self._topic("brief.considered", say("brief.considered_lead", limit=verdict.limit, tried=tried))
        ranks = (1, 1, 1, 3)
        yield Part.growing(lambda n: self._table(replace(view, lines=view.lines[:n]), "cell"), len(view.lines), ranks)
        others = advice.other_attributes(results, candidate) if candidate else None
        yield Part.optional(self._text(others and say("brief.other_attributes", **others.values)), 2)

    def _not_shown(self, grid: Grid) -> Iterator[Part]:
        results = self.results
        limits = [each for each in limitations(results) if each.severity != "note" and each.kind != "agreement"]
        yield self._topic("brief.not_shown", say("brief.screening", basis=threshold_basis(results)), "bullet")
        yield self._listed(limits, "limitations", 0, 1, 2, 3, 7)
        estimated = estimated_eod(results.audit(results.audited.name, grid.attributes[0]))
        yield Part.optional([x for each in estimated for x in self._text(each, "bullet")], 3)
        yield Part.optional([x for each in grid.not_measured() for x in self._text(each, "bullet")], 6)

    def _monitored(self, candidate: Candidate | None, limit: float | None) -> Iterator[Part]:
        remedies = self.results.remedies
        plan = say("brief.monitor_findings")
        if remedies and limit is not None:
            plan = say("brief.monitor_limit", attribute=remedies.attribute, limit=limit)
        is_told = candidate and remedies and for_new_applicants(self.results, self.results.base.policy.rule)
        pilot = advice.pilot_of(self.results, candidate.name) if candidate and is_told else None
        watched = say("pilot.monitored", low=pilot.bad_rates[0], high=pilot.bad_rates[-1]) if pilot else None
        yield self._topic("brief.monitored", joined([plan, watched]))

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
