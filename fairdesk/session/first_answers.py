"""The first answers for a new file: its outcome, decision, score and rate, where the headings leave no doubt."""

from collections.abc import Callable, Collection

import numpy as np

from fairdesk.engine.audit.control_screening import names_credit_score
from fairdesk.engine.policies.models.own_model.evidence import ranking
from fairdesk.engine.reading.table import Flags, Floats
from fairdesk.engine.study.cells import cell_key, heading_words
from fairdesk.session.data_profile import DataProfile
from fairdesk.session.draft import Draft

Words = frozenset[str]
MOST_VALUES = 6


def words_in(text: str) -> Words:
    return frozenset(heading_words(text))


_FLAGS = dict.fromkeys(("1", "yes", "y", "true", "oui", "vrai"), True)
_FLAGS |= dict.fromkeys(("0", "no", "n", "false", "non", "faux"), False)
_NOT = words_in("not no non never pas")
_GOOD = words_in("repaid paid good performing remboursé remboursée bon sain")
_BAD = words_in("default defaulted defaults bad charged chargeoff delinquent dlqin défaut défaillant impayé mauvais")
_OUTCOME = words_in("outcome target response status statut issue")
_APPROVED = words_in("approved approve accepted accept granted originated accordé accordée accepté acceptée octroyé")
_REFUSED = words_in("denied deny declined decline rejected reject refused refusé refusée rejeté rejetée refus")
_WITHDRAWN = words_in("withdrawn retiré retirée désisté désistement")
_DECISION = words_in("decision action")
_EARLIER = words_in("previous prior past history ever num number count précédent antérieur")
_RATE = words_in("rate apr taux taeg teg")
_OF_RATE = words_in("interest int intérêt d de du loan prêt note contract contrat client nominal débiteur annual pct")
MOSTLY_FILLED, CLEAR_RANKING = 0.95, 0.1
"""A score's direction is clear if its AUC for the decision is that far from a half."""


def says_only(heading: str, what: Words, fillers: Words) -> bool:
    """Whether a heading says that and nothing else."""
    return bool(words_in(heading) & what) and words_in(heading) <= what | fillers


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
                draft = _with_withdrawals(draft, data, name, values) if section == "existing" else draft
    for name, settings in data.reading.column.items():
        draft = draft.set(("column", name), settings.model_dump(exclude_defaults=True))
    return _with_score_and_rate(draft.set(("data", "id"), data.reading.data.id), data)


def _with_withdrawals(draft: Draft, data: DataProfile, decision: str, approved: list[str]) -> Draft:
    """Only if every value is then accounted for, since any other would be left out unasked."""
    others = [value for value, _ in data.values(decision) if value not in approved]
    refused = [each for each in others if _side(words_in(each), _APPROVED, _REFUSED) is False]
    withdrawn = [each for each in others if says_only(each, _WITHDRAWN, frozenset())]
    if not withdrawn or len(refused) + len(withdrawn) < len(others):
        return draft
    return draft.set(("existing", "refused"), refused).set(("existing", "withdrawn"), withdrawn)


def _with_score_and_rate(draft: Draft, data: DataProfile) -> Draft:
    """A score needs the decision, which shows its direction. With an outcome alone, both are inputs of a model."""
    decision, values = (draft.get(("existing", key)) for key in ("decision", "approved"))
    approved = data.table.column(decision).is_among(values) if values else np.ones(data.table.rows, bool)

    def only(fits: Callable[[str], bool], rows: Flags) -> tuple[str, Floats] | None:
        names = [name for name in data.names("number") if fits(name) and not words_in(name) & _EARLIER]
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
    if is_audit and (found := only(lambda name: says_only(name, _RATE, _OF_RATE), approved)):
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
        heading = words_in(name)
        if name in taken or heading & _EARLIER or not 2 <= data.summaries[name].distinct <= MOST_VALUES:
            continue
        values = {value: words_in(value) for value, _ in data.values(name)}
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
