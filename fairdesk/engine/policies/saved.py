"""A saved policy, which decides new applicants without its study."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from fairdesk.engine.base import ENGLISH_ON_SCREEN, Message, Progress, Translator, naming, say
from fairdesk.engine.policies.input_checks import InputChecks, check_inputs
from fairdesk.engine.policies.models.applicants import Applicants
from fairdesk.engine.policies.models.usual_values import InputBaseline, without_data
from fairdesk.engine.policies.read_schema import ReadSchema
from fairdesk.engine.policies.rule import AttributeUse, Policy
from fairdesk.engine.policies.scores import MOST_REASONS, Reasons
from fairdesk.engine.portfolio.groups import select
from fairdesk.engine.portfolio.split import row_hashes
from fairdesk.engine.reading.table import Column, Flags, Floats, Table
from fairdesk.engine.stats.counts import Counts
from fairdesk.engine.stats.intervals import Estimate
from fairdesk.engine.study.cells import Selector, cell_key
from fairdesk.engine.study.schema import Criterion

# The split hashes the same cells with the study's seed, and draws must be independent of it.
_SEED_OFFSET = 2**31


def random_draws(table: Table, ids: Column | None, inputs: Iterable[str], seed: int) -> Floats:
    """A number in [0, 1) for each row: from its id or, where it has none, from its cells in `inputs`."""
    seed += _SEED_OFFSET
    columns = [_as_float32(column) for name in sorted(inputs) if (column := table.find(name)) is not None]
    hashes = row_hashes(columns, table.rows, seed)
    if ids is not None:
        hashes = np.where(ids.is_empty(), hashes, row_hashes([_without_leading_zeros(ids)], table.rows, seed))
    return np.asarray((hashes >> np.uint64(11)) / 2.0**53)


def _as_float32(column: Column) -> Column:
    """As the models read it: two parsers may differ in a number's last digit."""
    if column.numbers is None:
        return column
    with np.errstate(over="ignore"):
        return Column(column.name, column.type, column.numbers.astype(np.float32).astype(float))


def _without_leading_zeros(ids: Column) -> Column:
    """Excel and pandas both turn the id 007 into 7."""
    keys = [cell_key(key.lstrip("0") or "0") if key.isdigit() else key for key in ids.keys]
    return Column(ids.name, "text", text=pd.Categorical(np.array([*keys, None], object)[ids.cells.codes]))


REASON_COLUMNS = tuple(f"reason_{rank}" for rank in range(1, MOST_REASONS + 1))
EXPLAINED_AT_ONCE = 5000


@dataclass(frozen=True)
class StudyMetrics:
    """The study's results on `rows` of `file`. `gap` is the repair's, if there was one."""

    title: str
    file: str
    sha256: str
    rows: str
    total: Counts
    revenue_kept: float | None = None
    attribute: str | None = None
    criterion: Criterion | None = None
    gap: Estimate = field(default_factory=Estimate)
    groups: dict[str, Counts] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class RowDecisions:
    """A decision per row. `score` is NaN where there is none."""

    ids: Column | None
    approved: Flags
    score: Floats
    reasons: list[Reasons]
    checks: InputChecks
    notes: tuple[Message, ...]

    @property
    def id_heading(self) -> str | None:
        name = None if self.ids is None else self.ids.name
        return f"{name}_id" if name in ("approved", "score", *REASON_COLUMNS, "review") else name

    def reason_texts(self, translator: Translator) -> Iterator[tuple[str | None, ...]]:
        """Four per row, padded with None."""
        known: dict[str, str] = {}

        def render(reason: Message | str) -> str:
            if isinstance(reason, str):
                return reason
            return known.get(key := repr(reason)) or known.setdefault(key, translator.render(reason))

        return ((*map(render, reasons), *[None] * (MOST_REASONS - len(reasons))) for reasons in self.reasons)


@dataclass(frozen=True)
class SavedPolicy:
    """A policy that decides without its study.

    `notes` must be shown wherever the policy is. `scope` is the study's filter on its rows. With no id, an applicant's
    random draw comes from `draw_columns`. `likely_id` labels the decisions if the study gave no id; it may be a row
    number, so no draw depends on it alone. A policy from results that have no `baseline`, such as one of format 1,
    decides without the guards against blanks. `wording` is the lender's own for a refusal's reasons, by column.
    An explanation follows the study's `language` and `law`, changes no `protected` column, and sets its decision
    beside the approvals that are `recorded`.
    """

    policy: Policy
    schema: ReadSchema
    figures: StudyMetrics
    notes: tuple[Message, ...] = ()
    seed: int = 0
    draw_columns: tuple[str, ...] = ()
    scope: dict[str, Selector] = field(default_factory=dict)
    likely_id: str | None = None
    baseline: InputBaseline | None = None
    wording: dict[str, str] = field(default_factory=dict)
    language: str = "en"
    law: str = "other"
    protected: tuple[str, ...] | None = None
    recorded: dict[str, Selector] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return self.policy.name

    @property
    def attribute_use(self) -> AttributeUse:
        return self.policy.attribute_use

    @property
    def columns(self) -> tuple[str, ...]:
        """The required columns."""
        return tuple(self.policy.rule.columns())

    def decide(self, applicants: pd.DataFrame, translator: Translator = ENGLISH_ON_SCREEN) -> pd.DataFrame:
        """The id if there is one, `approved`, `score`, `reason_1` to `reason_4` and `review`, on the same index.

        `attrs` holds the counts `unseen_categories`, `not_numbers` and `unknown_groups`, and the `notes` in words.
        Raises FairDeskError where a column is absent or cannot be read.
        """
        table = self.schema.from_frame(applicants, self.columns)
        decided = self.decide_table(table, Progress())
        frame = pd.DataFrame(decided.reason_texts(translator), applicants.index, list(REASON_COLUMNS), dtype="str")
        frame.insert(0, "score", decided.score)
        frame.insert(0, "approved", decided.approved.astype(np.int64))
        frame["review"] = decided.checks.review.astype(np.int64)
        if (ids := decided.ids) is not None:
            own = applicants.get(ids.name)
            own = own if isinstance(own, pd.Series) else pd.Series(ids.cells, applicants.index, "str")
            frame.insert(0, decided.id_heading, own)
        frame.attrs = {x: getattr(decided.checks, x) for x in ("unseen_categories", "not_numbers", "unknown_groups")}
        on_privacy = (each for each in self.notes if each.kind == "private_values")
        frame.attrs["notes"] = [translator.render(note) for note in (*decided.notes, *on_privacy)]
        return frame

    def decide_table(self, table: Table, progress: Progress) -> RowDecisions:
        """Decide a table that was read by `schema`."""
        rule, applicants = self.policy.rule, Applicants(table, check=progress.check, baseline=self.baseline)
        ids = table.find(self.schema.id) if self.schema.id else None
        score, approved, notes = np.full(table.rows, np.nan), np.zeros(table.rows, bool), []
        if self.schema.id and ids is None:
            notes.append(say("apply.no_id", column=self.schema.id))
        progress.begin(say("task.deciding"))
        with naming(table.file):
            filled, incomplete = rule.with_blanks_filled(applicants), applicants.incomplete(rule.columns())
            if table.rows:
                chance = np.where(incomplete, 0, rule.approval(filled))
                approved = chance >= 1
                if (undecided := (chance > 0) & ~approved).any():
                    draws = random_draws(table, ids, self.draw_columns, self.seed)
                    approved = draws < chance
                    notes += _draw_notes(draws[undecided])
                if rule.score and not self.schema.absent(table, rule.score.columns()):
                    score = np.where(incomplete, np.nan, rule.score.values(filled))
            checks, reasons = check_inputs(rule, applicants), self._reasons(applicants, filled, approved, progress)
            notes += rule.decision_notes(applicants, approved) if table.rows else []
            ids = table.find(self.likely_id) if ids is None and self.likely_id else ids
            return RowDecisions(ids, approved, score, reasons, checks, (*notes, *checks.notes, *self._outside(table)))

    def _reasons(self, given: Applicants, filled: Applicants, approved: Flags, progress: Progress) -> list[Reasons]:
        rule = self.policy.rule
        incomplete = given.incomplete(rule.columns())
        if self.baseline and not rule.models:
            # Where the file shows other data, the rule's own reason says more: only the score or decision is absent.
            incomplete &= without_data(given.table, dict.fromkeys(self.baseline.application, "number"))
            # One with a reach can be deployed, and so must say the same whatever else the file holds.
            incomplete &= not rule.reach.conditions
        reasons: list[Reasons] = [(say("refusal.incomplete"),) if each else () for each in incomplete.tolist()]
        refused = np.flatnonzero(~approved & ~incomplete)
        batches = np.array_split(refused, len(refused) // EXPLAINED_AT_ONCE + 1)
        progress.begin(say("task.explaining_refusals"), len(batches))
        for rows in batches:
            found = rule.all_reasons(filled.take(rows)) if len(rows) else []
            for row, own in zip(rows.tolist(), found, strict=True):
                reasons[row] = own
            progress.advance()
        # The applicant is not to be told that a value counts against them which they never gave.
        for column, blank in given.blanks_to_fill(rule.inputs_to_fill).items():
            no_value = say("refusal.no_value", column=column.name)
            for row in np.flatnonzero(blank).tolist():
                reasons[row] = tuple(no_value if each == column.name else each for each in reasons[row])
        return [tuple(map(self.worded, own)) for own in reasons]

    def worded(self, reason: Message | str) -> Message | str:
        """In the lender's own words, if it has any. A blank that has a bin of its own is an answer like any other."""
        if isinstance(reason, str):
            return self.wording.get(reason, reason)
        name = str(reason.values.get("column"))
        is_blank = reason == say("refusal.no_value", column=name)
        return self.wording.get(name, name) if is_blank and self.policy.rule.has_bin_for_blank(name) else reason

    def _outside(self, table: Table) -> Iterator[Message]:
        for name, selector in self.scope.items():
            if (column := table.find(name)) is not None and (rows := int((~select(column, selector, None)).sum())):
                yield say("apply.out_of_scope", column=name, rows=rows)


def _draw_notes(draws: Floats) -> Iterator[Message]:
    yield say("apply.by_lot", rows=len(draws))
    if shared := int(pd.Series(draws).duplicated(keep=False).sum()):
        yield say("apply.shared_lots", rows=shared)
