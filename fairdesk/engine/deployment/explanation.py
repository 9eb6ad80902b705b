"""One applicant's decision in words, as a page for the file, and as a draft letter. Nothing of it is stored."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from fairdesk.engine.base import FairDeskError, Message, Progress, Translator, say
from fairdesk.engine.exhibits.document import A4, LETTER, Block, Document, Figure, Style
from fairdesk.engine.exhibits.phrases import policy_in_words
from fairdesk.engine.exhibits.writer import Writer
from fairdesk.engine.policies.models.applicants import Applicants
from fairdesk.engine.policies.saved import SavedPolicy
from fairdesk.engine.policies.scores import Waterfall
from fairdesk.engine.portfolio.groups import select
from fairdesk.engine.reading.table import Column, Table
from fairdesk.engine.study.cells import cell_key
from fairdesk.engine.study.profile import PROFILES, load_profile

Paragraphs = list[tuple[Message | str, Style]]


def rows_with_id(saved: SavedPolicy, table: Table, wanted: str) -> list[int]:
    """Leading zeros are overlooked only if no id is written as it was asked. With no ids, a row's number serves."""
    ids = table.find(saved.schema.id or saved.likely_id or "")
    ids = Column("", "number", np.arange(1.0, table.rows + 1)) if ids is None else ids
    for form in (cell_key, lambda text: cell_key(text).lstrip("0")):
        codes = [code for code, key in enumerate(ids.cells.categories) if form(key) == form(wanted)]
        if wanted.strip() and (rows := np.flatnonzero(np.isin(ids.cells.codes, codes)).tolist()):
            return list(rows)
    key = "explain.unknown" if ids.name else "explain.no_ids"
    raise FairDeskError(say(key, file=table.file, id=wanted, column=ids.name, rows=table.rows))


@dataclass(frozen=True)
class Explanation:
    """A decision, with all that accounts for it. `values` are the applicant's own, and `letter` may be empty."""

    saved: SavedPolicy
    headline: Message
    paragraphs: Paragraphs
    waterfall: Waterfall | None
    values: dict[str, Message]
    letter: Paragraphs

    def document(self, translator: Translator, *figures: Figure, letter: bool = False) -> Document:
        text, label = Writer(translator).text, translator.render(say("report.page", page="{page}", pages="{pages}"))
        title = text(say("letter.title") if letter else self.headline, "title")
        head = [text(say("letter.addresses")), replace(title, style="topic")] if letter else [title]
        blocks: list[Block] = [*head, *(text(*each) for each in (self.letter if letter else self.paragraphs)), *figures]
        footer = text(say("letter.draft" if letter else "explain.private")).text
        paper = LETTER if self.saved.law == "us" else A4
        return Document(title.text, translator.language, footer, label, tuple(blocks), paper)


def explain(saved: SavedPolicy, table: Table, wanted: str, which: int | None = None) -> Explanation:
    """`which` of the rows that share an id is meant, from 1."""
    rows, rule = rows_with_id(saved, table, wanted), saved.policy.rule
    if not 1 <= (place := (1 if len(rows) == 1 else 0) if which is None else which) <= len(rows):
        raise FairDeskError(say("explain.repeated", id=wanted, rows=len(rows)))
    decided = saved.decide_table(one := table.take(np.array([rows[place - 1]])), Progress())
    approved, own = bool(decided.approved[0]), wanted if decided.ids is None else str(decided.ids.cells[0])
    values, scored = {name: _shown(one.column(name)) for name in saved.columns}, np.isfinite(decided.score[0])
    given = Applicants(one, baseline=saved.baseline)
    waterfall = rule.waterfall(rule.with_blanks_filled(given)) if scored else None
    found = ((one.find(name), yes) for name, yes in saved.recorded.items())
    recorded = [bool(select(x, yes, None)[0]) for x, yes in found if x is not None and not x.is_empty()[0]]
    notes = [say("explain.was_refused" if approved else "explain.was_approved")] * (recorded == [not approved])
    notes += [say("explain.one_of", place=place, rows=len(rows))] * (len(rows) > 1)
    notes += [] if rule.reach.passes(given)[0] else rule.reach.describe()
    notes += [*decided.notes, *(each for each in saved.notes if each.kind == "attribute_use")]
    said: Paragraphs = [(say("explain.under", policy=policy_in_words(saved.policy), file=table.file), "small")]
    said += [(say("explain.score", score=round(float(decided.score[0]), 6)), "body")] * bool(scored)
    said += [(each, "body") for each in (*rule.describe(), *notes)]
    letter: Paragraphs = []
    if not approved:
        reasons: Paragraphs = [(each, "bullet") for each in decided.reasons[0]]
        unworded = any(each in saved.columns for each in decided.reasons[0])
        said += [(say("explain.reasons"), "topic"), *reasons]
        said += [(say("explain.unworded"), "body")] * unworded
        change = LeastChange(saved, one).find()
        said.append((say("explain.change" if change else "explain.no_change"), "topic"))
        said += [(say("explain.instead", column=x, new=_words(change[x]), old=values[x]), "bullet") for x in change]
        said.append((say("explain.verified" if change else "explain.searched"), "small"))
        if not (saved.name == "existing" and any(recorded)):
            letter = [(say("letter.opening", id=own), "body"), *reasons]
            letter += [(say(f"letter.{key}"), "body") for key in (*["unworded"] * unworded, saved.law, "closing")]
    overridden = "_overridden" * (saved.name == "existing" and recorded == [not approved])
    headline = say(f"explain.{'approved' if approved else 'refused'}{overridden}", id=own)
    return Explanation(saved, headline, said, waterfall, values, letter)


def _words(value: float | str) -> Message:
    return say("as.text", text=value) if isinstance(value, str) else say("as.exact", value=value)


def _shown(column: Column) -> Message:
    if column.type == "number" and np.isfinite(column.floats[0]):
        return _words(float(column.floats[0]))
    return say("bin.missing") if column.is_empty()[0] else _words(str(column.cells[0]))


Change = dict[str, float | str]
MOST_CHANGED, MOST_DECIMALS = 4, 6
SHARES_OF_THE_WAY = np.geomspace(1e-7, 1, 200)


class LeastChange:
    """A search among each input's usual values. While no one input is enough, the one that helps most is changed."""

    def __init__(self, saved: SavedPolicy, applicant: Table) -> None:
        self._saved, self._applicant, self._rule = saved, applicant, (rule := saved.policy.rule)
        scored = {*(rule.score.columns() if rule.score else ()), *rule.reach.columns(), *(x.name for x in rule.inputs)}
        if (fixed := saved.protected) is None:
            named = (x for each in map(load_profile, PROFILES) for x in scored if each.characteristic(x))
            fixed = (*named, *([saved.figures.attribute] if saved.figures.attribute else []))
        usual = saved.baseline.columns if saved.baseline else {}
        self._usual = {name: own for name, own in usual.items() if name in scored and name not in fixed}

    def find(self) -> Change:
        """Empty if none is found. What is found has been decided again by the policy."""
        change, choices = Change(), [(name, value) for name in self._usual for value in self._choices(name)]
        while len(change) < MOST_CHANGED and (left := [each for each in choices if each[0] not in change]):
            tried = self._applicants(trials := [change | {name: value} for name, value in left])
            if len(passing := np.flatnonzero(self._rule.approval(tried) >= 1)):
                change = trials[min(passing, key=lambda at: self._distance(*left[at]))]
                for name in reversed(change):
                    change = self._tightened(change, name)
                decided = self._saved.decide_table(self._applicants([change]).table, Progress())
                return change if decided.approved[0] else {}
            met = sum((each.approval(tried) for each in self._rule.reach.bounds), np.zeros(len(left)))
            change = trials[np.lexsort((np.nan_to_num(np.asarray(self._rule.ranking(tried)), nan=-np.inf), met))[-1]]
        return {}

    def _own(self, name: str) -> float:
        return float(self._applicant.column(name).floats[0])

    def _decimals(self, name: str) -> int:
        seen = np.array(self._usual[name].numbers)
        return next((x for x in range(MOST_DECIMALS) if (seen.round(x) == seen).all()), MOST_DECIMALS)

    def _choices(self, name: str) -> list[float] | list[str]:
        usual, column = self._usual[name], self._applicant.column(name)
        if self._rule.columns()[name] == "text":
            return [dict(zip(column.keys, column.cells.categories, strict=True)).get(x, x) for x in usual.words]
        cards = (x.card for x in (self._rule, *self._rule.reach.conditions) if x.card and name in x.card.names)
        edges = [edge for card in cards for each in card.bins[card.names.index(name)] for _, edge in each.limits]
        near = np.add.outer(edges, np.array([-1, 0, 1]) / 10 ** (digits := self._decimals(name))).round(digits)
        return sorted({*usual.numbers, *(x for x in near.ravel().tolist() if not usual.excludes(x))})

    def _distance(self, name: str, value: float | str) -> float:
        """As a share of the input's usual range. Another category, or a value for a blank, counts as half of it."""
        if isinstance(value, str) or np.isnan(self._own(name)):
            return 0.5
        return abs(value - self._own(name)) / float(np.ptp(self._usual[name].numbers or (0,)) or 1)

    def _tightened(self, change: Change, name: str) -> Change:
        """With that input as near to the applicant's own value as still passes."""
        while not (isinstance(value := change[name], str) or np.isnan(own := self._own(name))):
            values = (value + (own - value) * SHARES_OF_THE_WAY).round(self._decimals(name)).tolist()
            passed = self._rule.approval(self._applicants([change | {name: x} for x in values])) >= 1
            nearest = min((value, *np.compress(passed, values).tolist()), key=lambda x: abs(x - own))
            if nearest in (value, own):
                return {key: x for key, x in change.items() if key != name or nearest != own}
            change = change | {name: nearest}
        return change

    def _applicants(self, trials: list[Change]) -> Applicants:
        table = self._applicant.take(np.zeros(len(trials), np.intp))
        for name in {name for each in trials for name in each}:
            old = table.column(name)
            if self._rule.columns()[name] == "text":
                new = Column(old.name, "text", text=pd.Categorical([x.get(name, old.cells[0]) for x in trials]))
            else:
                new = Column(old.name, "number", np.array([x.get(name, self._own(name)) for x in trials]))
            table = table.with_column(new)
        return Applicants(table, baseline=self._saved.baseline)
