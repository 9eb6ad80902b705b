"""The report's section on the periods that were measured after the study."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from fairdesk.engine.audit.results import Results
from fairdesk.engine.base import Message, say
from fairdesk.engine.exhibits.document import Block
from fairdesk.engine.exhibits.phrases import joined, metric_title, unit_of
from fairdesk.engine.exhibits.view import Entry, View, figure, gap_entry, headings
from fairdesk.engine.exhibits.writer import Writer
from fairdesk.engine.project.project import LimitCheck, Period
from fairdesk.engine.report.views import disparity_entries
from fairdesk.engine.study.schema import Metric

SUSPECT = say("period.suspect")
MOST_PERIODS = 4
STATUSES = ("breached", "incomplete", "not_measurable", "holds")
USUAL_METRICS: tuple[Metric, ...] = ("eod", "impact_ratio")
MOST_METRICS = 3


@dataclass(frozen=True)
class PeriodSummary:
    """A period with its headlines. `verdict` says whether its limit holds."""

    period: Period
    title: Message | str
    verdict: Message
    headlines: Sequence[Message]
    policy: Message | str


def marked_title(period: Period, title: Message | str) -> Message | str:
    """For wherever a period's gaps are shown without its status."""
    return say("period.marked_incomplete", label=title) if period.incomplete else title


def later_periods(writer: Writer, results: Results, summaries: Sequence[PeriodSummary]) -> Iterator[Block]:
    """The first summary is the study's own period."""
    yield from writer.table(overview_view(summaries))
    references = {audit.attribute: audit.reference for each in summaries for audit in each.period.audits}
    for attribute, reference in references.items():
        label = say("report.over_time", attribute=attribute, reference=reference)
        yield from writer.figure("periods", attribute)
        yield from writer.table(over_time_view(results, summaries, attribute), label)
    for summary in summaries[1:]:
        period = summary.period
        yield writer.text(summary.title, "topic")
        yield from writer.bullets([*summary.headlines, *period.notes])
        yield writer.text(say("report.digest", file=period.file), "label")
        yield writer.text(period.sha256, "code")


def overview_view(summaries: Sequence[PeriodSummary]) -> View:
    lines = []
    for summary in summaries:
        period, check = summary.period, summary.period.limit
        psi = next((each.psi for each in period.drifts if each.column is None), None)
        line = (
            Entry(summary.title),
            Entry(summary.policy, note=say("proposal.known_as", name=period.policy)),
            figure("count", period.total.applicants),
            figure("percent", period.total.rate("approval_rate")),
            *_limit_and_gap(check),
            Entry(check.in_words, finding=period.finding),
            Entry("") if psi is None else figure("ratio", psi),
        )
        lines.append(line)
    middle = (*headings("policy applicants"), "rate.approval_rate", *headings("limit gap"))
    return View(("report.period", *middle, "report.status", "report.score_psi"), list(lines))


def _limit_and_gap(check: LimitCheck) -> Iterator[Entry]:
    """By the period's own criterion, since the study's may have been changed."""
    criterion = say(f"criterion.{check.criterion}")
    for each in (Entry(""),) * 2 if check.limit is None else (figure("limit", check.limit), gap_entry(check.gap)):
        yield replace(each, text=each.text and say("as.under", words=each.text, criterion=criterion))


def monitored_metrics(periods: Iterable[Period]) -> tuple[Metric, ...]:
    """The gaps that are followed over time: first those that decided, from the latest period back."""
    decided = dict.fromkeys(metric for each in reversed(list(periods)) for metric in each.limit.measures)
    usual = () if any(metric.startswith("adjusted_") for metric in decided) else USUAL_METRICS
    return tuple(dict.fromkeys([*list(decided)[:MOST_METRICS], *usual]))


def over_time_view(results: Results, summaries: Sequence[PeriodSummary], attribute: str) -> View:
    metrics = monitored_metrics(each.period for each in summaries)
    by_gap: dict[tuple[Metric, str], list[tuple[Entry, ...]]] = {}
    for summary in summaries:
        audit, title = summary.period.audit(attribute), Entry(marked_title(summary.period, summary.title))
        for each in (x for x in (audit.disparities if audit else ()) if x.metric in metrics):
            value, interval, _, _, finding, _ = disparity_entries(each, unit_of(results, each.metric))
            line = Entry(metric_title(each.metric)), Entry(each.group), title, value, interval, finding
            by_gap.setdefault((each.metric, each.group), []).append(line)
    lines = [line for own in by_gap.values() if any(value.text for *_, value, _, _ in own) for line in own]
    return View((*headings("metric group"), "report.period", *headings("value interval finding")), lines)


def drifts_view(period: Period) -> View:
    lines = []
    for drift in sorted(period.drifts, key=lambda each: (each.column is not None, -(each.psi or 0))):
        name = Entry(say("drift.the_score")) if drift.column is None else Entry.of_column(drift.column)
        shift = Entry(say(f"shift.{drift.shift}") if drift.shift else drift.reason)
        used = Entry(say("as.yes") if drift.used else "")
        lines.append((name, used, figure("ratio", drift.psi, drift.reason), shift))
    by_group = []
    for each in period.group_drifts:
        title = Entry(say("drift.score_in", attribute=each.attribute, group=each.group))
        by_group.append((title, Entry(""), figure("ratio", each.psi), Entry(say(f"shift.{each.shift}"))))
    return View(headings("input used psi finding"), [*lines[:1], *by_group, *lines[1:]])


def period_verdicts(periods: Sequence[PeriodSummary]) -> Iterator[Message]:
    """The latest period's verdict, and then every earlier period's status, with breaches first."""
    for latest in periods[-1:]:
        yield say("report.latest", period=latest.title, verdict=latest.verdict)
    earlier = sorted(periods[:-1], key=lambda x: (STATUSES.index(x.period.limit.status), x.period.limit.beyond_chance))
    sentences = []
    for status, alike in groupby(earlier, key=lambda each: each.period.limit.in_words):
        titles = [each.title for each in alike]
        more = [say("report.more_periods", n=len(titles) - MOST_PERIODS)] if len(titles) > MOST_PERIODS else []
        sentences.append(say("report.earlier", status=status, periods=(*titles[-MOST_PERIODS:], *more), n=len(titles)))
    breached = [each for each in periods[:-1] if each.period.limit.status == "breached"]
    sentences += [say("report.last_breach", period=each.title, verdict=each.verdict) for each in breached[-1:]]
    yield from filter(None, [joined(sentences)])
