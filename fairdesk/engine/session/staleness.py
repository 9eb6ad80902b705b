"""Whether the settings or the data have changed since the results."""

from typing import Any, Literal

from fairdesk.engine.errors import FairDeskError
from fairdesk.engine.results import Results
from fairdesk.engine.session.data_profile import DataProfile
from fairdesk.engine.session.draft import Draft
from fairdesk.engine.study import Study
from fairdesk.engine.study.schema import PRESENTATION

Staleness = Literal["settings", "data"]


def staleness(results: Results, draft: Draft, data_profile: DataProfile | None) -> Staleness | None:
    """A file that has only moved changes nothing, and neither does the title, the language or a reason's wording."""
    try:
        study = draft.as_written()
    except FairDeskError:
        return "settings"
    if _comparable(study) != _comparable(results.study):
        return "settings"
    if data_profile and data_profile.reading.data.file == study.data.file:
        table, origin = data_profile.table, results.provenance
        same = (table.sha256, table.demographics_sha256) == (origin.sha256, origin.demographics_sha256)
        return None if same else "data"
    return None if study.data.file == results.study.data.file else "data"


def _comparable(study: Study) -> dict[str, Any]:
    return study.model_dump(exclude={**dict.fromkeys(PRESENTATION, True), "data": {"file"}, "demographics": {"file"}})
