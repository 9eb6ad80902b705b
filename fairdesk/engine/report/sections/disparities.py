"""The report's section on the disparities."""

from collections.abc import Iterator, Sequence

from fairdesk.engine.audit.results import Audit, Results
from fairdesk.engine.base import Message, say
from fairdesk.engine.exhibits.document import Block
from fairdesk.engine.exhibits.phrases import Headline, joined, lacking_score
from fairdesk.engine.exhibits.view import Entry, View, figure
from fairdesk.engine.exhibits.writer import Writer
from fairdesk.engine.report import views
from fairdesk.engine.report.gaps import gap_headlines
from fairdesk.engine.report.summary import scope_headline
from fairdesk.engine.stats.sizes import SMALL_GROUP
from fairdesk.engine.study.cells import UNKNOWN

MOST_LINES = 15


def disparities(writer: Writer, results: Results, attributes: Sequence[str]) -> Iterator[Block]:
    policy = results.audited.name
    yield writer.text(scope_headline(results))
    yield writer.text(joined([say("report.reading_gaps"), say("report.no_p_value"), lacking_score(results)]), "small")
    seen: list[Headline] = []
    for name in attributes:
        audit = results.audit(policy, name)
        yield writer.text(say("report.by", attribute=name), "topic")
        headlines = [each for each in gap_headlines(results, policy, name) if each not in seen]
        seen += headlines
        yield from writer.bullets(headlines)
        yield from writer.table(views.groups_view(audit), say("report.rates"))
        gaps, label = views.disparities_view(audit, judged_only=True), say("report.gaps", reference=audit.reference)
        yield from _table(writer, gaps, label, audit)
        if not results.attributes[name].crossed:
            if name == attributes[0]:
                yield from (*writer.figure("along", name), *writer.figure("segments", name))
            label = say("report.segments", column=results.study.data.segment, reference=audit.reference)
            segments = views.segments_view(results, audit)
            filled = [line for line in segments.lines if line[segments.headings.index("heading.applicants")].figure]
            yield from _table(writer, View(segments.headings, filled), label, audit)


def _table(writer: Writer, view: View, label: Message, audit: Audit) -> Iterator[Block]:
    """A long table keeps every material line, and the others of the groups that are judged and not small."""

    def matters(line: tuple[Entry, ...]) -> bool:
        cells = dict(zip(view.headings, line, strict=True))
        group, in_segment = str(cells["heading.group"].text), cells.get("heading.applicants")
        size = (in_segment.figure or 0) if in_segment else audit.counts[group].applicants
        is_minor = size < SMALL_GROUP or group in (UNKNOWN, *audit.not_judged)
        return cells["heading.finding"].finding == "material" or not is_minor

    kept = [line for line in view.lines if len(view.lines) <= MOST_LINES or matters(line)]
    yield from writer.table(_with_needed_sizes(View(view.headings, kept)), label)
    if left_out := len(view.lines) - len(kept):
        yield from [] if kept else [writer.text(label, "label")]
        yield writer.text(say("report.minor_lines", n=left_out, fewest=SMALL_GROUP), "small")


def _with_needed_sizes(view: View) -> View:
    """Replace the notes column, too wide for a page, with the sample size needed. Other notes go below."""

    def size(note: Message | None) -> Entry:
        if note and isinstance(needed := note.values.get("needed"), int):
            return figure("count", needed)
        return Entry(None, note=note) if note else Entry("")

    return View((*view.headings[:-1], "report.to_settle"), [(*line[:-1], size(line[-1].note)) for line in view.lines])
