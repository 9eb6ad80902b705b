"""One applicant's decision in words, as a page for the file, and as a draft letter. Nothing of it is stored."""

from dataclasses import dataclass

import numpy as np

from fairdesk.engine.base import FairDeskError, Message, Progress, Translator, say
from fairdesk.engine.deployment.least_change import LeastChange
from fairdesk.engine.exhibits.document import A4, LETTER, Block, Document, Figure, Style
from fairdesk.engine.exhibits.phrases import policy_in_words
from fairdesk.engine.exhibits.writer import Writer
from fairdesk.engine.policies.models.applicants import Applicants
from fairdesk.engine.policies.saved import SavedPolicy
from fairdesk.engine.policies.scores import Waterfall
from fairdesk.engine.portfolio.groups import select
from fairdesk.engine.reading.table import Column, Table
from fairdesk.engine.study.cells import cell_key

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
        blocks: list[Block] = [title, *(text(*each) for each in (self.letter if letter else self.paragraphs)), *figures]
        footer = text(say("letter.draft" if letter else "explain.private")).text
        return Document(
            title.text, translator.language, footer, label, tuple(blocks), LETTER if self.saved.law == "us" else A4
        )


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
        said += [(say("explain.reasons"), "topic"), *reasons]
        said += [(say("explain.unworded"), "small")] * any(each in saved.columns for each in decided.reasons[0])
        change = LeastChange(saved, one).find()
        said.append((say("explain.change" if change else "explain.no_change"), "topic"))
        said += [(say("explain.instead", column=x, new=_words(change[x]), old=values[x]), "bullet") for x in change]
        said.append((say("explain.verified" if change else "explain.searched"), "small"))
        if not (saved.name == "existing" and any(recorded)):
            letter = [(say("letter.opening", id=own), "body"), *reasons, (say(f"letter.{saved.law}"), "body")]
            letter.append((say("letter.closing"), "body"))
    headline = say("explain.approved" if approved else "explain.refused", id=own)
    return Explanation(saved, headline, said, waterfall, values, letter)


def _words(value: float | str) -> Message:
    return say("as.text", text=value) if isinstance(value, str) else say("as.exact", value=value)


def _shown(column: Column) -> Message:
    if column.type == "number" and column.numbers is not None and np.isfinite(column.numbers[0]):
        return _words(float(column.numbers[0]))
    return say("bin.missing") if column.is_empty()[0] else _words(str(column.cells[0]))
