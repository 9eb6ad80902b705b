"""The report's first page: what was found, how sure it is, the options, and the officer's choice."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import isclose

from fairdesk.engine.display.document import HEIGHT, Block, Text
from fairdesk.engine.display.layout import estimated_height
from fairdesk.engine.display.phrases import Headline, in_units, joined, policy_in_words, policy_notes
from fairdesk.engine.display.view import View
from fairdesk.engine.display.writer import Writer
from fairdesk.engine.i18n import Message, say
from fairdesk.engine.measure.criteria import within
from fairdesk.engine.measure.findings import SEVERITY
from fairdesk.engine.measure.intervals import Estimate
from fairdesk.engine.project import Project
from fairdesk.engine.report.gap_phrases import followed_by, without_remark
from fairdesk.engine.report.gaps import gap_headlines
from fairdesk.engine.report.options import options_lead, options_view
from fairdesk.engine.report.ranking import severity, standing
from fairdesk.engine.report.recommendation import none_recommended, remedy_figures
from fairdesk.engine.report.sections.periods import PeriodSummary
from fairdesk.engine.report.summary import (
    analysis_leads,
    attributes_in_order,
    summarise,
)
from fairdesk.engine.report.views import disparities_view
from fairdesk.engine.results import Results
from fairdesk.engine.study.schema import PriceUnit

LONGEST_SENTENCE = 720
MOST_LESSER_FINDINGS = 8
MOST_PERIODS = 4
COMMENT_ROOM = 130
SPARE = 6


def shortened(text: str, most: int) -> str:
    """Cut between words, so that no figure loses its last digits."""
    if len(text) <= most:
        return text
    return f"{text[:most].rpartition(' ')[0].rstrip() or text[: most - 1]}…"


def _brief(text: Text) -> Text:
    return replace(text, text=shortened(" ".join(text.text.split("\n")), LONGEST_SENTENCE))


def decision_page(
    writer: Writer,
    project: Project,
    results: Results,
    head: Sequence[Block],
    comment: str,
    periods: Sequence[PeriodSummary],
) -> list[Block]:
    """Lines are added in order of priority while they fit. `periods` begin with the study's own."""
    stated = _stated_gap(results)
    if stated:
        results = replace(
            results, candidates=results.candidates | {results.base.name: replace(results.base, gap=stated)}
        )
    summary = summarise(results)
    ranked = _findings_by_severity(results)
    findings = list(map(_brief, writer.bullets(ranked)))
    caveats = writer.bullets(limitations(results))
    options = options_view(results)
    reasons = [
        _brief(writer.text(none_recommended(each), "small")) for each in results.verdicts if not each.recommended
    ]
    chosen = results.candidates.get(project.chosen or "")
    cautions = writer.bullets(policy_notes(chosen)) if chosen else []
    scope = _brief(writer.text(summary.scope[0].message))
    as_found = say("report.interval_as_found") if stated and options.lines else None
    lead = _brief(writer.text(joined([options_lead(results, summary.remedies), as_found])))
    certainty = [writer.text(sentences)] if (sentences := joined(_certainty(results))) else []
    choice = writer.text(joined(choice_sentences(project, results)))
    since = [_brief(writer.text(each)) for each in _period_verdicts(periods[1:])]
    quote = _excerpt(writer, comment)

    def rest(key: str, left: int, section: str) -> list[Text]:
        return [writer.text(say(key, left=left, section=say(f"report.{section}")), "small")] if left > 0 else []

    def page(shown: Counter[str]) -> list[Block]:
        offered = writer.table(View(options.headings, options.lines[: shown["options"]]), notes=False)
        offered += reasons[: shown["reasons"]]
        offered += rest("report.more_options", len(options.lines) - shown["options"], "alternatives")
        return [
            *head,
            *writer.under(say("report.found"), [scope, *findings[: shown["findings"]]]),
            *rest("report.more_findings", len(findings) - shown["findings"], "disparities"),
            *writer.under(say("report.sure"), [*certainty, *caveats[: shown["caveats"]]]),
            *rest("report.more_doubts", len(caveats) - shown["caveats"], "limitations"),
            *writer.under(say("report.options"), [lead, *offered]),
            *writer.under(say("report.decision"), [choice, *cautions[: shown["cautions"]]]),
            *rest("report.more_cautions", len(cautions) - shown["cautions"], "alternatives"),
            *since,
            *quote,
        ]

    material = sum(severity(each) < 1 and not each.allowed for each in ranked)
    major = len(writer.bullets(each for each in limitations(results) if not _is_about_reading(each)))
    priorities = (
        ("findings", 1),
        ("options", 4),
        ("reasons", min(len(reasons), 1)),
        ("cautions", len(cautions)),
        ("findings", min(material, 3)),
        ("caveats", min(major, 2)),
        ("findings", max(material, 2)),
        ("options", len(options.lines)),
        ("reasons", len(reasons)),
        ("findings", min(len(findings), MOST_LESSER_FINDINGS)),
        ("caveats", major),
    )
    shown = Counter[str]()
    for part, most in priorities:
        while shown[part] < most and estimated_height(page(more := shown + Counter([part]))) <= HEIGHT - SPARE:
            shown = more
    return page(shown)


def _stated_gap(results: Results) -> Estimate | None:
    """The base policy's gap as a finding gives it, where that has another interval than the widest of all pairs."""
    base = results.base
    if not results.remedies or base is not results.audited or not base.gap.value:
        return None
    for headline in gap_headlines(results, base.name, results.remedies.attribute):
        for found in filter(None, [headline.gap, *(each.estimate for each in headline.listed)]):
            if found.low is None or found.high is None or not isclose(abs(found.value or 0), base.gap.value):
                continue
            low, high = (found.low, found.high) if (found.value or 0) > 0 else (-found.high, -found.low)
            same = isclose(low, base.gap.low or 0) and isclose(high, base.gap.high or 0)
            return None if same else Estimate(base.gap.value, low, high)
    return None


def _period_verdicts(periods: Sequence[PeriodSummary]) -> Iterator[Message]:
    """The latest period's verdict, and then every earlier period's status, with breaches first."""
    for latest in periods[-1:]:
        yield say("report.latest", period=latest.title, verdict=latest.verdict)
    by_status: dict[str, list[Message | str]] = {"breached": [], "incomplete": [], "not_measurable": [], "holds": []}
    for each in reversed(periods[:-1]):
        by_status[each.period.limit.status].append(each.title)
    sentences = []
    for status, titles in by_status.items():
        more = [say("report.more_periods", n=len(titles) - MOST_PERIODS)] if len(titles) > MOST_PERIODS else []
        if titles:
            named = (*reversed(titles[:MOST_PERIODS]), *more)
            sentences.append(say("report.earlier", status=say(f"status.{status}"), periods=named, n=len(titles)))
    breached = [each for each in periods[:-1] if each.period.limit.status == "breached"]
    sentences += [say("report.last_breach", period=each.title, verdict=each.verdict) for each in breached[-1:]]
    yield from filter(None, [joined(sentences)])


def is_too_long(writer: Writer, comment: str) -> bool:
    return estimated_height([writer.text(comment, "quote")]) > COMMENT_ROOM


def _excerpt(writer: Writer, comment: str) -> list[Block]:
    start, most = comment, len(comment)
    while is_too_long(writer, start):
        most = min(2000, most * 9 // 10)
        start = shortened(comment, most)
    more = [writer.text(say("report.more_comment", section=say("report.sign_off")), "small")]
    quote = [writer.text(start, "quote"), *(more if start != comment else [])] if comment else []
    return writer.under(say("report.comment"), quote, "label")


def _certainty(results: Results) -> Iterator[Message]:
    views = (disparities_view(results.audit(results.audited.name, name)) for name in results.attributes)
    counts = Counter(entry.finding for view in views for line in view.lines for entry in line if entry.finding)
    if counts:
        tally = tuple(say(f"report.tally.{each}", n=counts[each]) for each in SEVERITY if each and counts[each])
        yield say("report.tally", comparisons=counts.total(), tally=tally)
        yield say("report.tally.meaning")
        if results.profile.threshold_basis == "convention":
            yield say("report.conventions")
    if results.remedies and not results.study.split.in_sample:
        yield say("report.held_out")


def _findings_by_severity(results: Results) -> list[Headline]:
    """Among equally severe findings, each attribute's first comes before any attribute's second.

    A finding about a small group, or the group `unknown` alone, comes after the others of its kind.
    """
    ranked = []
    for name in attributes_in_order(results):
        seen = Counter[tuple[bool, float, bool]]()
        for each in gap_headlines(results, results.audited.name, name):
            rank = (each.allowed, severity(each), each.minor)
            seen[rank] += 1
            ranked.append(((*rank, seen[rank]), _with_threshold(each, results.price_unit)))
    ranked += [((False, severity(each), False, 2), each) for each in analysis_leads(results)]
    findings = [each for _, each in sorted(ranked, key=lambda pair: pair[0])]
    lead = min(findings, key=standing)
    return sorted(findings, key=lambda each: each is not lead)


def _with_threshold(headline: Headline, unit: PriceUnit | None) -> Headline:
    """A list of material findings must state its threshold here, since the tables are on later pages."""
    if not headline.listed:
        return headline
    threshold = in_units(headline.listed[0].metric, headline.listed[0].threshold, unit=unit)
    sentence, remark = without_remark(headline.message)
    return replace(
        headline, message=followed_by(say("report.material", **sentence.values, threshold=threshold), remark)
    )


def limitations(results: Results) -> list[Message]:
    """The study's limitations, with the notes on reading the file last."""
    framing = [each.message for each in summarise(results).scope[1:] if each.topic not in ("unfinished", "estimated")]
    warnings = sorted(results.warnings, key=lambda each: (_is_about_reading(each), not each.key.startswith("limit.")))
    return [*framing, *warnings]


def _is_about_reading(warning: Message) -> bool:
    """Such notes are for the analyst, and stay off the first page."""
    return warning.key.startswith("read.")


def choice_sentences(project: Project, results: Results) -> Iterator[Message]:
    chosen = results.candidates.get(project.chosen or "")
    if not chosen:
        nothing = say("report.none_chosen" if results.study.repair else "report.nothing_to_choose")
        yield say("report.chosen_gone", policy=project.chosen) if project.chosen else nothing
        if verdict := next((each for each in reversed(results.verdicts) if each.recommended), None):
            proposed = results.candidates[results.default_policy]
            yield say("report.proposed", policy=policy_in_words(proposed.policy), limit=verdict.limit)
            yield from filter(None, [verdict.why])
            yield from policy_figures(results, proposed.name)
        return
    yield say("report.chosen", policy=policy_in_words(chosen.policy))
    yield from policy_figures(results, chosen.name)
    limits = [each.limit for each in results.verdicts if each.recommended == chosen.name]
    if limits:
        yield say("report.as_recommended", limit=min(limits))
    elif results.verdicts:
        yield say("report.not_recommended")
    limit = min(limits, default=None) if project.limit is None else project.limit
    if project.limit is not None:
        yield say("report.held_to", limit=project.limit)
    if limit is not None and chosen.gap.value is not None and not within(chosen.gap.value, limit):
        yield say("report.above_limit", rows=say(f"rows.{chosen.rows}"))


def policy_figures(results: Results, policy: str) -> Iterator[Message]:
    candidate = results.candidates[policy]
    if results.remedies and candidate.total.revenue_per_applicant is not None:
        yield from remedy_figures(results, candidate)
