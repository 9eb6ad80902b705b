"""The report's annexes: its evidence for the EU's AI Act (Regulation 2024/1689), and what reproduces the study."""

import platform
from collections.abc import Collection, Iterator
from contextlib import suppress
from importlib import metadata

from fairdesk.engine.analyses.redlining.analysis import RedliningAnalysis
from fairdesk.engine.audit.results import Results
from fairdesk.engine.base import say
from fairdesk.engine.exhibits.document import Block
from fairdesk.engine.exhibits.view import Entry, View
from fairdesk.engine.exhibits.writer import Writer
from fairdesk.engine.study import study_text
from fairdesk.version import __version__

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


LIBRARIES = ("lightgbm", "numpy", "pandas", "pyarrow", "scipy", "shapely")


def annex(writer: Writer, results: Results) -> Iterator[Block]:
    study, provenance = results.study, results.provenance
    yield writer.text(say("report.annex_lead"))
    # A table that was handed over in memory has no file to take the digest of.
    digests = [(provenance.file, provenance.sha256)] if provenance.sha256 else []
    if study.demographics and provenance.demographics_sha256:
        digests.append((study.demographics.file.name, provenance.demographics_sha256))
    if study.existing and study.existing.model and provenance.model_sha256:
        digests.append((study.existing.model.name, provenance.model_sha256))
    if found := RedliningAnalysis.of(results):
        digests += [(file, digest) for file, digest in found.digests.items() if digest != provenance.sha256]
    for file, digest in digests:
        yield from (writer.text(say("report.digest", file=file), "label"), writer.text(digest, "code"))
    yield writer.text(say("report.versions"), "label")
    yield writer.text(", ".join(_versions()))
    yield writer.text(say("report.study_file"), "label")
    yield writer.text(study_text(study, None).strip().replace("\n\n", "\n"), "code")


def _versions() -> Iterator[str]:
    yield f"FairDesk {__version__}"
    yield f"Python {platform.python_version()}"
    for library in LIBRARIES:
        # A frozen build may carry a library without its metadata.
        with suppress(metadata.PackageNotFoundError):
            yield f"{library} {metadata.version(library)}"
