"""Where the report gives evidence for the EU's AI Act (Regulation 2024/1689), and what the lender must still supply."""

from collections.abc import Collection, Iterator

from fairdesk.engine.display.document import Block
from fairdesk.engine.display.view import Entry, View
from fairdesk.engine.display.writer import Writer
from fairdesk.engine.i18n import say
from fairdesk.engine.results import Results

PROFILES = ("eu", "france")
SECTIONS = {
    "risk": ("disparities", "alternatives", "limitations"),
    "examine": ("data", "disparities", "examination", "causes"),
    "mitigate": ("alternatives",),
    "instructions": ("scope", "performance", "validation", "limitations"),
    "accuracy": ("performance", "validation"),
    "monitoring": ("periods",),
    "documentation": ("scope", "data", "alternatives", "validation", "annex"),
}


def ai_act(writer: Writer, results: Results, present: Collection[str]) -> Iterator[Block]:
    """`present` are the sections that this report has."""
    if results.profile.name not in PROFILES:
        return
    lines = []
    for part, sections in SECTIONS.items():
        titles = tuple(say(f"report.{each}") for each in sections if each in present)
        evidence = say("ai_act.sections", sections=titles) if titles else say("ai_act.none")
        lines.append((Entry(say(f"ai_act.{part}")), Entry(evidence), Entry(say(f"ai_act.{part}.lacking"))))
    yield writer.text(say("ai_act.lead"))
    yield from writer.table(View(("ai_act.part", "ai_act.evidence", "ai_act.lacking"), list(lines)))
