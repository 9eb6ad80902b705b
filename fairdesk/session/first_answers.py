"""The first answers for a new file, and those on offer for each of the reader's doubts."""

from collections.abc import Callable, Collection
from datetime import date
from typing import Any, NamedTuple

import numpy as np

from fairdesk.engine.audit.control_screening import names_credit_score
from fairdesk.engine.audit.hmda_study import HmdaFile
from fairdesk.engine.base import FairDeskError, Message, Progress, Translator, say
from fairdesk.engine.policies.models.own_model.evidence import ranking
from fairdesk.engine.portfolio.young_loans import opening_headings
from fairdesk.engine.reading.derived import with_derived
from fairdesk.engine.reading.hmda.layouts import may_be_hmda
from fairdesk.engine.reading.table import Flags, Floats
from fairdesk.engine.study.cells import cell_key, heading_words
from fairdesk.engine.study.name_columns import heading_kind
from fairdesk.engine.study.schema import Data, Study
from fairdesk.session.data_profile import DataProfile, profile_data
from fairdesk.session.draft import Draft, Key

_ANSWERS: dict[str, tuple[str, tuple[str, ...]]] = {
    "decimal": ("decimal", (".", ",")),
    "percent": ("percent", ("fraction", "whole")),
    "date_order": ("date_order", ("dmy", "mdy")),
    "mixed_dates": ("date_order", ("dmy", "mdy")),
    "zeros": ("type", ("text",)),
    "words": ("type", ("text",)),
}
_NAMES = {".": "point", ",": "comma"}
_AS_MISSING = {"codes": "codes", "words": "examples", "words_among_dates": "examples"}


class Answer(NamedTuple):
    title: Message
    key: Key
    value: Any


def answers_to(note: Message, draft: Draft) -> list[Answer]:
    """Empty where the only ways are to accept it, or to change the layout by hand."""
    column, answers = str(note.values.get("column")), []
    if listed := note.values.get(_AS_MISSING.get(note.kind or "", "")):
        assert isinstance(listed, tuple)
        key = ("column", column, "missing")
        answers.append(Answer(say("answer.missing"), key, [*draft.get(key, ()), *listed]))
    setting, values = _ANSWERS.get(note.kind or "", ("", ()))
    return answers + [Answer(say(f"answer.{_NAMES.get(x, x)}"), ("column", column, setting), x) for x in values]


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
    ids = [x for x in likely if x.distinct == found.table.rows and not any({*" @"} & {*text} for text, _ in x.values)]
    if len(ids) == 1:
        # Names, addresses and e-mails are no ids. One of digits is read again as text, to keep its zeros.
        draft, table = draft.set(("data", "id"), ids[0].name), found.table if ids[0].type == "text" else None
        found = DataProfile(draft.reading(), progress, table)
    if len(births := unused_births(found)) == 1 and _day_of_application(found, births[0]):
        reading = draft.set(*age_column(found, births[0], translator)).reading()
        return DataProfile(reading, progress, with_derived(found.table, reading.columns, strict=True))
    return found


Words = frozenset[str]
MOST_VALUES = 6


def _words(text: str) -> Words:
    return frozenset(heading_words(text))


_FLAGS = dict.fromkeys(("1", "yes", "y", "true", "oui", "vrai"), True)
_FLAGS |= dict.fromkeys(("0", "no", "n", "false", "non", "faux"), False)
_NOT = _words("not no non never pas")
_GOOD = _words("repaid paid good performing remboursé remboursée bon sain")
_BAD = _words("default defaulted defaults bad charged chargeoff delinquent dlqin défaut défaillant impayé mauvais")
_OUTCOME = _words("outcome target response status statut issue")
_APPROVED = _words("approved approve accepted accept granted originated accordé accordée accepté acceptée octroyé")
_REFUSED = _words("denied deny declined decline rejected reject refused refusé refusée rejeté rejetée refus")
_DECISION = _words("decision action")
_EARLIER = _words("previous prior past history ever num number count précédent antérieur")
_BIRTH = _words("birth birthdate birthday dateofbirth born dob naissance naiss nais ddn datenaissance")
_APPLIED = _words("app application applied request submitted demande dépôt")
_RATE = _words("rate apr taux taeg teg")
_OF_RATE = _words("interest int intérêt d de du loan prêt note contract contrat client nominal débiteur annual pct")
_FILLERS = _words("date dt d of de du le applicant borrower customer client emprunteur demandeur")
YOUNGEST, MOSTLY_FILLED, CLEAR_RANKING = 15, 0.95, 0.1
"""A score's direction is clear if its AUC for the decision is that far from a half."""


def unused_births(data: DataProfile) -> list[str]:
    """The applicant's dates of birth, in a file that has no age."""
    if any(data.profile.characteristic(name) == "age" and data.roles[name] == "protected" for name in data.names()):
        return []
    return [name for name in data.names("date") if _names(name, _BIRTH, _FILLERS)]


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
        for name in opening_headings(Study(data=Data(file=data.reading.data.file)), data.names("date"))
        if data.summaries[name].missing <= data.table.rows / 100
        and int((data.summaries[name].latest or "0")[:4]) >= youngest + YOUNGEST
    ]
    dates = [name for name in dates if _words(name) & _APPLIED] or dates
    return dates[0] if len(dates) == 1 else None


def _names(heading: str, what: Words, fillers: Words) -> bool:
    """Whether a heading says that and nothing else."""
    return bool(_words(heading) & what) and _words(heading) <= what | fillers


def with_first_answers(draft: Draft, data: DataProfile) -> Draft:
    """A column is filled in if it alone fits. Which value is good is filled in only where words say so.

    A neutral heading over 0 and 1 could mean either, and a reversed outcome would reverse every finding.
    """
    decisions = _fitting(data, _APPROVED, _REFUSED, _DECISION, ())
    outcomes = _fitting(data, _GOOD, _BAD, _OUTCOME, [name for name, values in decisions.items() if values])
    questions = ((outcomes, "outcome", ("column", "good")), (decisions, "existing", ("decision", "approved")))
    for found, section, keys in questions:
        found = {name: values for name, values in found.items() if values} or found
        if len(found) == 1 and not draft.get((section,)):
            ((name, values),) = found.items()
            if draft.role(name) is None:
                draft = draft.set((section, keys[0]), name).set((section, keys[1]), values)
    for name, settings in data.reading.columns.items():
        draft = draft.set(("column", name), settings.model_dump(exclude_defaults=True))
    return _with_score_and_rate(draft.set(("data", "id"), data.reading.data.id), data)


def _with_score_and_rate(draft: Draft, data: DataProfile) -> Draft:
    """A score needs the decision, which shows its direction. With an outcome alone, both are inputs of a model."""
    decision, values = (draft.get(("existing", key)) for key in ("decision", "approved"))
    approved = data.table.column(decision).is_among(values) if values else np.ones(data.table.rows, bool)

    def only(fits: Callable[[str], bool], rows: Flags) -> tuple[str, Floats] | None:
        names = [name for name in data.names("number") if fits(name) and not _words(name) & _EARLIER]
        if len(names) != 1 or draft.role(names[0]) or data.roles[names[0]] != "input":
            return None
        summary, numbers = data.summaries[names[0]], data.table.column(names[0]).numbers
        if numbers is None or summary.codes or summary.words or summary.distinct <= MOST_VALUES:
            return None
        return (names[0], numbers) if np.isfinite(numbers[rows]).mean() >= MOSTLY_FILLED else None

    if values and (found := only(names_credit_score, np.ones_like(approved))):
        area, z = ranking(found[1], np.where(np.isfinite(found[1]), approved, np.nan))
        if abs(area - 0.5) >= CLEAR_RANKING and abs(z) >= 3:
            draft = draft.set(("existing", "score"), found[0])
            draft = draft.set(("existing", "higher_is_better"), None if area > 0.5 else False)
    is_audit = values or not (decision or draft.get(("outcome",)))
    if is_audit and (found := only(lambda name: _names(name, _RATE, _OF_RATE), approved)):
        middle, top = np.nanquantile(found[1][approved], [0.5, 0.99])
        if 1 <= middle <= 40 or 0.01 <= middle <= top <= 0.4:
            draft = draft.set(("existing", "price"), found[0])
            draft = draft.set(("existing", "price_unit"), "fraction" if middle < 1 else None)
    return draft


def _fitting(
    data: DataProfile, positive: Words, negative: Words, neutral: Words, taken: Collection[str]
) -> dict[str, list[str]]:
    """Each column that may be the one, with its positive values if those can be told."""
    found = {}
    for name in data.names("number", "text"):
        heading = _words(name)
        if name in taken or heading & _EARLIER or not 2 <= data.summaries[name].distinct <= MOST_VALUES:
            continue
        values = {value: _words(value) for value, _ in data.values(name)}
        sides = {value: _side(words, positive, negative) for value, words in values.items()}
        flags = {value: _FLAGS.get(cell_key(value)) for value in values}
        is_flag = len(values) == 2 and set(flags.values()) == {True, False}
        if set(sides.values()) >= {True, False} and (heading & (neutral | positive | negative) or len(values) == 2):
            found[name] = [value for value, side in sides.items() if side]
        elif is_flag and (means := _side(heading, positive, negative)) is not None:
            found[name] = [value for value, flag in flags.items() if flag == means]
        elif heading & neutral and (is_flag or heading <= neutral):
            found[name] = []
    return found


def _side(words: Words, positive: Words, negative: Words) -> bool | None:
    if bool(words & positive) == bool(words & negative):
        return None
    return bool(words & positive) != bool(len(words) > 1 and words & _NOT)
