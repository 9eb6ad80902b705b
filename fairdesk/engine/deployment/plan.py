"""What a deployed policy comes down to: how it reads each field, some sums with their cut-offs, and its reasons."""

import math
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit

from fairdesk.engine.base import FairDeskError, Message, Translator, say
from fairdesk.engine.policies.blanks import stand_in
from fairdesk.engine.policies.input_checks import usual_values
from fairdesk.engine.policies.models.inputs import Input
from fairdesk.engine.policies.models.model import Model
from fairdesk.engine.policies.models.scorecard import Bin, Bins, Scorecard
from fairdesk.engine.policies.models.trees import Tree
from fairdesk.engine.policies.models.usual_values import UsualValues
from fairdesk.engine.policies.read_schema import ReadSchema
from fairdesk.engine.policies.rule import Rule
from fairdesk.engine.policies.saved import REASON_COLUMNS, SavedPolicy
from fairdesk.engine.policies.scores import cutoff_in_words
from fairdesk.engine.reading.numbers import NA_VALUES
from fairdesk.engine.reading.table import Column, Notation
from fairdesk.engine.study.cells import Cell, cell_key, cell_text
from fairdesk.engine.study.reading import ColumnSettings

Value = float | str | None
"""A number, a category's key, or None for a blank."""
_TYPED_AS = {"'": "‘’", '"': "“”", "-": "–—‑−", "ss": "ß", "σ": "ς"}


@dataclass(frozen=True)
class Field:
    """Text is put in lower case, has the `changes` made in turn, and is trimmed.

    A cell that is then in `words`, or a number in `numbers`, is replaced. In a number column, any other word is a
    blank. For a tree model, a blank then becomes `blank`, and a category that it does not know `unseen`; and the
    number `missing` becomes a blank. `usual_words` are those of a number column that call for no review.
    Each sum reads a column in its own way, and so under an `alias` of its own.
    """

    input: Input
    alias: str
    changes: tuple[tuple[str, str], ...]
    words: dict[str, Value]
    numbers: dict[float, Value]
    blank: Value = None
    unseen: Value = None
    missing: float | None = None
    usual_words: tuple[str, ...] = ()

    @property
    def has_codes(self) -> bool:
        """Whether it reads text that a database may hold as a number, and so write as 1.00."""
        return not self.is_number and any(map(_is_plain_number, (*self.input.categories, *self.words)))

    @property
    def name(self) -> str:
        return self.input.name

    @property
    def is_number(self) -> bool:
        return self.input.type == "number"


def field_of(saved: SavedPolicy, model: Model, column: Input, alias: str, is_guarded: bool) -> Field:
    """The conditions of the reach read the cells as given, and so are not guarded against blanks."""
    schema = saved.schema
    settings = schema.columns.get(column.name, ColumnSettings())
    named = [*schema.missing, *settings.missing, *settings.recode]
    words: dict[str, Value] = {}
    numbers: dict[float, Value] = {}
    usual = set[str]()
    if is_number := column.type == "number":
        known = usual_values(saved.policy.rule, saved.baseline).get(column.name, UsualValues()).words
        usual = {*NA_VALUES, *known} - set(map(cell_key, named))
        usual |= {cell_key(x) for x in named if set(_read(schema, column.name, x).keys) <= set(known)}
        plain = ReadSchema(columns={column.name: settings.model_copy(update={"missing": (), "recode": {}})})
        for cell in named:
            number, value = (_number(_read(each, column.name, cell)) for each in (plain, schema))
            numbers |= {} if number is None else {number: value}
            words |= {} if _is_plain_number(cell) or (number, value) == (None, None) else {cell_key(cell): value}
    else:
        words = {x: key for key in column.categories for x in _spellings(key) if _category(column, x) == key}
        words |= dict.fromkeys(sorted(NA_VALUES) if settings.type == "number" else ())
        words |= {"1": "true", "0": "false"} if set(column.categories) == {"true", "false"} else {}
        for cell in named:
            read = _read(schema, column.name, cell)
            key = None if read.is_empty()[0] else _category(column, own := read.keys[read.cells.codes[0]]) or own
            words |= dict.fromkeys([cell_key(cell), f"{cell_key(cell)}.0"][: 1 + _is_whole(cell_key(cell))], key)
        words = {word: key for word, key in words.items() if word and word != key}
    changes, missing = tuple(_changes([*column.categories, *words, *usual])), model.missing if is_number else None
    field = Field(column, alias, changes, words, numbers, missing=missing, usual_words=tuple(sorted(usual - {""})))
    return _with_fills(field, saved if is_guarded else replace(saved, baseline=None), model)


def _read(schema: ReadSchema, name: str, cell: Cell) -> Column:
    """The cell as `apply` reads it."""
    alone = replace(schema, columns={name: schema.columns[name]} if name in schema.columns else {})
    as_number = _is_plain_number(cell) and alone.columns.get(name, ColumnSettings()).type == "number"
    return alone.from_frame(pd.DataFrame({name: [float(cell) if as_number else cell_text(cell)]}), [name]).column(name)


def _number(column: Column) -> float | None:
    return None if np.isnan(column.floats[0]) else float(column.floats[0])


def _is_plain_number(cell: Cell) -> bool:
    return bool(re.fullmatch(r"-?(0|[1-9]\d*)(\.\d+)?", cell_key(cell)))


def _is_whole(key: str) -> bool:
    return bool(re.fullmatch(r"-?(0|[1-9]\d*)", key))


def _spellings(key: str) -> list[str]:
    """A code such as 02 may be stored as 2 or 2.0."""
    bare = key.lstrip("0") or "0" if key.isdigit() else key
    padded = [bare.zfill(width) for width in range(2, 6)] if key.isdigit() else []
    return [bare, f"{bare}.0", *padded] if _is_whole(bare) else []


def _category(column: Input, text: str) -> str | None:
    (code,) = column.codes(Column(column.name, "text", text=pd.Categorical(np.array([text], object))))
    return None if np.isnan(code) else column.categories[int(code)]


def _changes(keys: Iterable[str]) -> Iterator[tuple[str, str]]:
    """What `cell_key` does beyond ASCII, as far as those keys need. SQLite's LOWER leaves an accented capital."""
    text = "\n".join(keys)
    for letter in sorted(each for each in set(text) if not each.isascii()):
        others = (letter.upper(), unicodedata.normalize("NFD", letter))
        yield from ((other, letter) for other in others if other != letter and not other.isascii())
    yield from ((other, plain) for plain, others in _TYPED_AS.items() if plain in text for other in others)
    yield from ((space, " ") for space in ("\u00a0", "\t", "\r", "\n", *["  "] * (3 * (" " in text))))


def _with_fills(field: Field, saved: SavedPolicy, model: Model) -> Field:
    column, usual = field.input, saved.baseline.columns if saved.baseline else {}
    code, of_unseen = column.fill, True
    own = usual.get(column.name) if model.is_trained_here else None
    if code is None and own and not own.blank_learnt and (own.numbers or column.categories):
        code, of_unseen = stand_in(model, column, usual), not own.rare_learnt
    if code is None or field.is_number:
        return replace(field, blank=code)
    unseen = column.categories[int(code)] if of_unseen else None
    return replace(field, blank=column.categories[int(code)], unseen=unseen)


FARTHEST_MARGIN, FARTHEST_CUTOFF = 700.0, 1e300
ROUNDER = 1.5 * 2**52
"""Adding it to a double and taking it away rounds a half to even, as NumPy does. Systems' own ROUNDs differ there."""


@dataclass(frozen=True)
class Sum:
    """A `card`'s points, or else the sum of `trees`, whose logistic function is the score.

    It passes at or above `cutoff` or, where lower is better, below it. A column of scores is a card that corrects it
    by nothing, and is not rounded.
    """

    fields: tuple[Field, ...]
    card: Scorecard | None
    trees: tuple[Tree, ...]
    cutoff: float
    higher_is_better: bool
    in_words: Message
    is_rounded: bool = False

    @property
    def corrected(self) -> Field | None:
        """The column of scores that counts at its own value. Where it is blank there is no total, and no pass."""
        return self.fields[0] if self.card and self.card.corrects else None


@dataclass(frozen=True)
class Plan:
    """A policy, as another system runs it: an applicant is approved who passes all the `sums`.

    The first gives the score, and the others are the conditions of the reach. An applicant who is blank in every field
    of the `application` has no score, and is not approved.
    """

    saved: SavedPolicy
    sums: tuple[Sum, ...]

    @property
    def fields(self) -> tuple[Field, ...]:
        return tuple(field for each in self.sums for field in each.fields)

    @property
    def application(self) -> tuple[Field, ...]:
        kinds, names = self.saved.policy.rule.columns(), self.saved.baseline.application if self.saved.baseline else ()
        return tuple({x.name: x for x in self.fields if x.name in names and x.input.type == kinds[x.name]}.values())

    @property
    def has_trees(self) -> bool:
        return not all(each.card for each in self.sums)

    @property
    def gives_reasons(self) -> bool:
        """A tree model's reasons need TreeSHAP, which no other system has."""
        return self.sums[0].card is not None

    @property
    def names_incomplete(self) -> bool:
        """Whether an application with no data has a reason of its own. A column of scores says that it has no score."""
        return bool(self.saved.policy.rule.models)

    @property
    def results(self) -> tuple[str, ...]:
        return "approved", "score", *(REASON_COLUMNS if self.gives_reasons else ()), "review"

    def heading(self, name: str) -> str:
        """A column's name as the study's file has it."""
        return self.saved.schema.notations.get(name, Notation()).heading or name

    def output_name(self, name: str) -> str:
        """The name of one of the `results`, unless an input has that name, as a bureau's score may."""
        taken = {each.name.casefold() for each in self.fields}
        while name in taken:
            name = f"policy_{name}"
        return name

    def reason(self, field: Field) -> str:
        return self.saved.wording.get(field.name, field.name)


def why_not_deployable(rule: Rule) -> Message | None:
    if rule.is_record:
        return say("saved.recorded")
    if rule.common_cutoff is None or rule.score is None:
        return rule.why_no_cutoff
    if rule.score.column and not rule.reach.conditions:
        return say("deploy.own_column", column=rule.score.column, rule=rule.describe()[0])
    return None


def plan_of(saved: SavedPolicy) -> Plan:
    """Raises FairDeskError, with the reason, where another system could not decide as `apply` does."""
    rule, schema = saved.policy.rule, saved.schema
    problem = why_not_deployable(rule) or (say("deploy.hmda") if schema.layout.get("hmda") else None)
    for name in rule.columns():
        if (settings := schema.columns.get(name)) and settings.birth_date:
            problem = problem or say("deploy.age", column=name, born=settings.birth_date)
        elif settings and settings.difference:
            problem = problem or say("deploy.difference", column=name)
    if problem:
        raise FairDeskError(say("deploy.refused", policy=saved.name, reason=problem))
    conditions = (_sum_of(saved, each, place) for place, each in enumerate(rule.reach.conditions, 1))
    return Plan(saved, (_sum_of(saved, rule, 0), *conditions))


def _sum_of(saved: SavedPolicy, rule: Rule, place: int) -> Sum:
    assert rule.score
    assert rule.common_cutoff is not None
    score, higher, in_words = rule.score, rule.score.higher_is_better, cutoff_in_words(rule.score, rule.common_cutoff)
    no_correction: list[Bins] = [(Bin("range"), Bin("missing"))]
    model = score.model or Scorecard.of([Input(str(score.column), "number")], no_correction, 0, None, True)
    # The numbers come first, since PostgreSQL cuts a long name short.
    aliases = (f"fairdesk_{place}_{at}_{name}" if place else name for at, name in enumerate(model.names, 1))
    fields = tuple(field_of(saved, model, *each, not place) for each in zip(model.inputs, aliases, strict=True))
    if isinstance(model, Scorecard):
        cutoff = min(max(rule.common_cutoff, -FARTHEST_CUTOFF), FARTHEST_CUTOFF)
        return Sum(fields, model, (), cutoff, higher, in_words, is_rounded=not score.column)
    cutoff = _least(lambda margin: bool(rule.passes(expit(np.array([margin])))[0]) == higher)
    return Sum(fields, None, model.trees(), cutoff, higher, in_words)


def _least(holds: Callable[[float], bool]) -> float:
    """The least margin from which it holds, to the last bit, so that no rounding of a probability turns a decision."""
    low, high = -FARTHEST_MARGIN, FARTHEST_MARGIN
    while low < (middle := (low + high) / 2) < high and not math.isclose(low, high, rel_tol=0, abs_tol=1e-30):
        low, high = (low, middle) if holds(middle) else (middle, high)
    return high


Guess = Literal["blank", "unseen", "word"]
"""A cell with no value; a category that the input does not list; a word among numbers that is not a usual one."""


class Reason(NamedTuple):
    """What is said of an input that has fewer than its `best` points: `text`, or `if_blank` where it has no value."""

    field: Field
    best: float
    text: str
    if_blank: str


def reasons_of(plan: Plan, own: Sum, translator: Translator) -> list[Reason]:
    """One for each input of a card, and none for trees. A column of scores is its own and only reason."""
    if not own.card:
        return []
    found = []
    bests = own.card.best_points(own.higher_is_better).values()
    for field, best in list(zip(own.fields, bests, strict=True))[: 1 if own.corrected else None]:
        blank = say("refusal.no_score" if own.corrected else "refusal.no_value", column=field.name)
        text, if_blank = (translator.format_field(plan.saved.worded(each), "") for each in (field.name, blank))
        found.append(Reason(field, best, text, if_blank))
    return found


def guesses(plan: Plan) -> Iterator[tuple[Field, Guess]]:
    """Each cell that marks an applicant for review, as `check_inputs` does. So does an application with no data."""
    rule = plan.saved.policy.rule
    usual, kinds = usual_values(rule, plan.saved.baseline), rule.columns()
    scoring = plan.sums[: 2 if rule.reach.floor else 1][::-1]
    scores = {own.corrected.name: own.corrected for own in scoring if own.corrected}
    texts = {each.name: each for own in scoring for each in own.fields if not each.is_number}
    numbers = {each.name: each for each in plan.fields if each.is_number and kinds[each.name] == "number"}
    yield from ((each, "unseen") for each in texts.values())
    yield from ((each, "word") for each in numbers.values())
    yield from ((each, "blank") for each in scores.values())
    for name, each in {x.name: x for own in (*plan.sums[1:], plan.sums[0]) for x in own.fields}.items():
        if name in usual and name not in scores and not (usual[name].blank_learnt or rule.has_bin_for_blank(name)):
            yield each, "blank"
