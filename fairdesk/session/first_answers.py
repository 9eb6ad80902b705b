"""The first answers for a new file, and those on offer for each of the reader's doubts."""

from collections.abc import Collection
from typing import Any, NamedTuple

from fairdesk.engine.audit.hmda_study import HmdaFile
from fairdesk.engine.base import FairDeskError, Message, Progress, say
from fairdesk.engine.reading.hmda.layouts import may_be_hmda
from fairdesk.engine.study.cells import cell_key, heading_words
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


def read_new_file(draft: Draft, progress: Progress) -> DataProfile | HmdaFile:
    """An HMDA register has lines of two lengths, so it may be no table until it is read as HMDA."""
    path = draft.reading().data.file
    try:
        found = profile_data(draft, None, progress)
    except FairDeskError:
        if hmda := HmdaFile.read(path, progress, isolated=True):
            return hmda
        raise
    return (may_be_hmda(found.table) and HmdaFile.read(path, progress, isolated=True)) or found


MOST_VALUES = 6


def _words(text: str) -> frozenset[str]:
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


def with_first_answers(draft: Draft, data: DataProfile) -> Draft:
    """A column is filled in if it alone fits. Which value is good is filled in only where words say so.

    A neutral heading over 0 and 1 could mean either, and a reversed outcome would reverse every finding.
    """
    decisions = _fitting(data, _APPROVED, _REFUSED, _DECISION, ())
    outcomes = _fitting(data, _GOOD, _BAD, _OUTCOME, [name for name, values in decisions.items() if values])
    for found, section, keys in (
        (outcomes, "outcome", ("column", "good")),
        (decisions, "existing", ("decision", "approved")),
    ):
        found = {name: values for name, values in found.items() if values} or found
        if len(found) == 1 and not draft.get((section,)):
            ((name, values),) = found.items()
            if draft.role(name) is None:
                draft = draft.set((section, keys[0]), name).set((section, keys[1]), values)
    return draft


def _fitting(
    data: DataProfile,
    positive: frozenset[str],
    negative: frozenset[str],
    neutral: frozenset[str],
    taken: Collection[str],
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


def _side(words: frozenset[str], positive: frozenset[str], negative: frozenset[str]) -> bool | None:
    if bool(words & positive) == bool(words & negative):
        return None
    return bool(words & positive) != bool(len(words) > 1 and words & _NOT)
