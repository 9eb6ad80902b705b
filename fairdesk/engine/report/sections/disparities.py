"""The report's sections on what was measured: the disparities, their causes, and the score's performance."""

from collections.abc import Iterator

from fairdesk.engine.analyses.drivers import Drivers, GapDecomposition
from fairdesk.engine.display.document import Block
from fairdesk.engine.display.phrases import joined, policy_title
from fairdesk.engine.display.writer import Writer
from fairdesk.engine.i18n import Message, say
from fairdesk.engine.report import views
from fairdesk.engine.report.gaps import Headline, gap_headlines
from fairdesk.engine.report.summary import cause_headlines, scope_headline
from fairdesk.engine.report.views import Entry, View
from fairdesk.engine.results import Results

MOST_INPUTS = 10


def disparities(writer: Writer, results: Results) -> Iterator[Block]:
    policy = results.audited.name
    yield writer.text(scope_headline(results, policy))
    yield writer.text(joined([say("report.reading_gaps"), say("report.no_p_value")]), "small")
    told: list[Headline] = []
    for name in attributes_in_order(results):
        audit = results.audit(policy, name)
        yield writer.text(say("report.by", attribute=name), "topic")
        headlines = [each for each in gap_headlines(results, policy, name) if each not in told]
        told += headlines
        yield from writer.points(headlines)
        yield from writer.figure("rates", name)
        yield from writer.table(views.groups_view(audit), say("report.rates"))
        gaps = views.disparities_view(audit, judged_only=True)
        yield from writer.table(with_sizes(gaps), say("report.gaps", reference=audit.reference))
        if not results.attributes[name].crossed:
            yield from writer.figure("along", name)
            yield from writer.figure("segments", name)
            label = say("report.segments", column=results.study.data.segment, reference=audit.reference)
            segments = views.segments_view(results, audit)
            peopled = [line for line in segments.lines if line[segments.headings.index("heading.applicants")].figure]
            yield from writer.table(with_sizes(View(segments.headings, peopled)), label)


def with_sizes(view: View) -> View:
    """A page has no room for a column of notes: the size that would settle a finding stays, and the rest go under."""

    def size(note: Message | None) -> Entry:
        if note and isinstance(needed := note.values.get("needed"), int):
            return views.figure("count", needed)
        return Entry(None, note=note) if note else Entry("")

    return View((*view.headings[:-1], "report.to_settle"), [(*line[:-1], size(line[-1].note)) for line in view.lines])


def causes(writer: Writer, results: Results) -> Iterator[Block]:
    blocks = [
        block
        for name in attributes_in_order(results)
        for block in writer.under(say("report.by", attribute=name), _causes_of(writer, results, name))
    ]
    if skipped := results.causes_skipped:
        yield writer.text(skipped)
        yield from blocks
    elif blocks:
        sampled = say("report.sampled", section=say("report.disparities")) if results.causes.drivers else None
        yield writer.text(joined([say("report.causes_lead"), sampled]))
        if results.causes.drivers or results.causes.proxies:
            yield from writer.terms(
                "heading.share", "heading.tells_group", *(["heading.tells_outcome"] if results.study.outcome else [])
            )
        yield from blocks


def _causes_of(writer: Writer, results: Results, attribute: str) -> Iterator[Block]:
    policy = results.audited.name
    sentences = cause_headlines(results, policy, attribute)
    yield from writer.points(each for each in sentences if each.key != "headline.performance")
    if found := results.gap_parts(policy, attribute):
        drivers, gap = found
        label = say(
            "report.drivers",
            group=gap.group,
            reference=results.attributes[attribute].reference,
            policy=policy_title(results.candidates[drivers.policy].policy),
        )
        yield from writer.figure("drivers", attribute)
        yield from _parts(writer, results, drivers, gap, label)
    proxies = views.proxies_view(results, attribute)
    best: dict[str, tuple[Entry, ...]] = {}
    for line in proxies.lines:
        best.setdefault(line[0].worded(writer.translator), line)
    yield from _first_lines(writer, View(proxies.headings, list(best.values())), say("report.proxies"), "proxies")
    yield from writer.table(views.overrides_view(results, attribute), say("report.overrides"))


def _parts(
    writer: Writer, results: Results, drivers: Drivers, gap: GapDecomposition, label: Message
) -> Iterator[Block]:
    view = views.drivers_view(results, drivers, gap)
    unshared = views.why_no_shares(gap)
    shown = view.without("heading.share" if unshared else "heading.part")
    yield from _first_lines(writer, shown, label, "drivers", unshared)


def _first_lines(
    writer: Writer, view: View, label: Message, sheet: str, note: Message | None = None
) -> Iterator[Block]:
    yield from writer.table(View(view.headings, view.lines[:MOST_INPUTS]), label)
    more = say("report.first_lines", shown=MOST_INPUTS, lines=len(view.lines), sheet=sheet)
    if notes := joined([note, more if len(view.lines) > MOST_INPUTS else None]):
        yield writer.text(notes, "small")


def performance(writer: Writer, results: Results) -> Iterator[Block]:
    if not (scored := results.scored(results.audited.name)):
        return
    rows = next(each.rows for each in results.causes.performance if each.policy == scored)
    policy = policy_title(results.candidates[scored].policy)
    yield writer.text(say("report.performance_lead", policy=policy, rows=say(f"rows.{rows}")))
    yield from writer.terms("heading.auc", "heading.gini", "heading.ks")
    for name in attributes_in_order(results):
        sentences = cause_headlines(results, results.audited.name, name)
        blocks = [
            *writer.points(each for each in sentences if each.key == "headline.performance"),
            *writer.table(views.performance_view(results, scored, name)),
            *writer.figure("calibration", name),
        ]
        yield from writer.under(say("report.by", attribute=name), blocks)


def attributes_in_order(results: Results) -> list[str]:
    """The one under repair first."""
    return sorted(results.attributes, key=lambda name: not results.remedies or name != results.remedies.attribute)
