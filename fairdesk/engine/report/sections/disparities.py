"""The report's section on the disparities."""

from collections.abc import Iterator, Sequence

from fairdesk.engine.audit.results import Results
from fairdesk.engine.base import Message, say
from fairdesk.engine.exhibits.document import Block
from fairdesk.engine.exhibits.phrases import Headline, joined, lacking_score
from fairdesk.engine.exhibits.view import Entry, View, figure
from fairdesk.engine.exhibits.writer import Writer
from fairdesk.engine.report import views
from fairdesk.engine.report.gaps import gap_headlines
from fairdesk.engine.report.summary import scope_headline


def disparities(writer: Writer, results: Results, attributes: Sequence[str]) -> Iterator[Block]:
    policy = results.audited.name
    no_score = lacking_score(results)
    yield writer.text(scope_headline(results, policy))
    yield writer.text(joined([say("report.reading_gaps"), say("report.no_p_value"), no_score]), "small")
    seen: list[Headline] = []
    for name in attributes:
        audit = results.audit(policy, name)
        yield writer.text(say("report.by", attribute=name), "topic")
        headlines = [each for each in gap_headlines(results, policy, name) if each not in seen]
        seen += headlines
        yield from writer.bullets(headlines)
        yield from writer.table(views.groups_view(audit), say("report.rates"))
        gaps = views.disparities_view(audit, judged_only=True)
        yield from writer.table(_with_needed_sizes(gaps), say("report.gaps", reference=audit.reference))
        if not results.attributes[name].crossed:
            yield from writer.figure("along", name) if name == attributes[0] else ()
            yield from writer.figure("segments", name)
            label = say("report.segments", column=results.study.data.segment, reference=audit.reference)
            segments = views.segments_view(results, audit)
            filled = [line for line in segments.lines if line[segments.headings.index("heading.applicants")].figure]
            yield from writer.table(_with_needed_sizes(View(segments.headings, filled)), label)


def _with_needed_sizes(view: View) -> View:
    """Replace the notes column, too wide for a page, with the sample size needed. Other notes go below."""

    def size(note: Message | None) -> Entry:
        if note and isinstance(needed := note.values.get("needed"), int):
            return figure("count", needed)
        return Entry(None, note=note) if note else Entry("")

    return View((*view.headings[:-1], "report.to_settle"), [(*line[:-1], size(line[-1].note)) for line in view.lines])
