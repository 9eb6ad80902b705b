"""Reads a file for the first time, with its id and its applicants' age where those are plain."""

from datetime import date

from fairdesk.engine.audit.hmda_study import HmdaFile
from fairdesk.engine.base import FairDeskError, Progress, Translator
from fairdesk.engine.portfolio.roles import likely_ids
from fairdesk.engine.portfolio.young_loans import opening_headings
from fairdesk.engine.reading.derived import with_derived
from fairdesk.engine.reading.hmda.layouts import may_be_hmda
from fairdesk.engine.study.name_columns import heading_kind
from fairdesk.session.data_profile import DataProfile, profile_data
from fairdesk.session.draft import Draft
from fairdesk.session.first_answers import says_only, words_in

_BIRTH = words_in("birth birthdate birthday dateofbirth born dob naissance naiss nais ddn datenaissance")
_APPLIED = words_in("app application applied request submitted demande dépôt")
_FILLERS = words_in("date dt d of de du le applicant borrower customer client emprunteur demandeur")
YOUNGEST = 15


def read_new_file(draft: Draft, translator: Translator, progress: Progress) -> DataProfile | HmdaFile:
    """An HMDA register has lines of two lengths, so it may be no table until it is read as HMDA."""
    path = draft.reading().data.file
    try:
        found = profile_data(draft, None, progress)
    except FairDeskError:
        if hmda := HmdaFile.read(path, progress, isolated=True):
            return hmda
        raise
    if may_be_hmda(found.table) and (hmda := HmdaFile.read(path, progress, isolated=True)):
        return hmda
    likely = (found.summaries[x] for x, role in found.roles.items() if role == "id_like" and not heading_kind(x))
    unique = (x for x in likely if x.distinct == found.table.rows)
    if len(ids := likely_ids([x.name for x in unique if not any({*" @"} & {*text} for text, _ in x.values)])) == 1:
        # Names, addresses and e-mails are no ids. One of digits is read again as text, to keep its zeros.
        draft, table = draft.set(("data", "id"), ids[0]), found.table if ids[0] in found.names("text") else None
        found = DataProfile(draft.reading(), progress, table)
    if len(births := unused_births(found)) == 1 and _day_of_application(found, births[0]):
        reading = draft.set(*age_column(found, births[0], translator)).reading()
        return DataProfile(reading, progress, with_derived(found.table, reading.column, strict=True))
    return found


def unused_births(data: DataProfile) -> list[str]:
    """The applicant's dates of birth, in a file that has no age."""
    if any(data.profile.characteristic(name) == "age" and data.roles[name] == "protected" for name in data.names()):
        return []
    return [name for name in data.names("date") if says_only(name, _BIRTH, _FILLERS)]


def age_column(data: DataProfile, born: str, translator: Translator) -> tuple[tuple[str, str], dict[str, str]]:
    """The key and the settings of an age: on the day of the application, or else today."""
    name = translator.tr("age")
    name = translator.tr("age from {column}", column=born) if data.table.find(name) is not None else name
    return ("column", name), {"birth_date": born, "as_of": _day_of_application(data, born) or date.today().isoformat()}


def _day_of_application(data: DataProfile, born: str) -> str | None:
    """Every applicant must have it: a date of funding would leave the refused with no age."""
    youngest = int((data.summaries[born].latest or "0")[:4])
    dates = [
        name
        for name in opening_headings(data.reading, data.names("date"))
        if data.summaries[name].missing <= data.table.rows / 100
        and int((data.summaries[name].latest or "0")[:4]) >= youngest + YOUNGEST
    ]
    dates = [name for name in dates if words_in(name) & _APPLIED] or dates
    return dates[0] if len(dates) == 1 else None
