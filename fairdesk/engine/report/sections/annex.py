"""The report's annex: what it takes to reproduce the study."""

import platform
from collections.abc import Iterator
from contextlib import suppress
from importlib import metadata
from pathlib import Path, PurePath

from fairdesk.engine.display.document import Block
from fairdesk.engine.display.writer import Writer
from fairdesk.engine.i18n import say
from fairdesk.engine.results import Results
from fairdesk.engine.study import Study, study_text
from fairdesk.version import __version__

LIBRARIES = ("lightgbm", "numpy", "pandas", "pyarrow", "scipy", "shapely")


def annex(writer: Writer, results: Results) -> Iterator[Block]:
    study, provenance = results.study, results.provenance
    yield writer.text(say("report.annex_lead"))
    # A table that was handed over in memory has no file to take the digest of.
    if provenance.sha256:
        yield writer.text(say("report.digest", file=provenance.file), "label")
        yield writer.text(provenance.sha256, "code")
    if study.demographics and provenance.demographics_sha256:
        yield writer.text(say("report.digest", file=study.demographics.file.name), "label")
        yield writer.text(provenance.demographics_sha256, "code")
    if study.existing and study.existing.model and provenance.model_sha256:
        yield writer.text(say("report.digest", file=study.existing.model.name), "label")
        yield writer.text(provenance.model_sha256, "code")
    yield writer.text(say("report.versions"), "label")
    yield writer.text(", ".join(_versions()))
    yield writer.text(say("report.study_file"), "label")
    yield writer.text(study_text(_without_folders(study), Path()).strip().replace("\n\n", "\n"), "code")


def _without_folders(study: Study) -> Study:
    sources = {"data": study.data, "demographics": study.demographics}
    bare = {key: each.model_copy(update={"file": Path(each.file.name)}) for key, each in sources.items() if each}
    attributes = tuple(x.model_copy(update={"places": x.places and Path(x.places.name)}) for x in study.attribute)
    own = study.existing and study.existing.model
    existing = study.existing and study.existing.model_copy(update={"model": own and Path(own.name)})
    return study.model_copy(
        update={**bare, "existing": existing, "attribute": attributes, "profile": PurePath(study.profile).name}
    )


def _versions() -> Iterator[str]:
    yield f"FairDesk {__version__}"
    yield f"Python {platform.python_version()}"
    for library in LIBRARIES:
        # A frozen build may carry a library without its metadata.
        with suppress(metadata.PackageNotFoundError):
            yield f"{library} {metadata.version(library)}"
