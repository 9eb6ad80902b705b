"""The lender's model file, whichever kind it is, in the reading that the loan file bears out. Nothing in it is run."""

import hashlib
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

import numpy as np
from scipy.special import expit

from fairdesk.engine.base import FairDeskError, Message, naming, say
from fairdesk.engine.base.encoding import detect_encoding
from fairdesk.engine.base.files import reading
from fairdesk.engine.policies.models.model import Model
from fairdesk.engine.policies.models.own_model.doubts import Doubt, Reading
from fairdesk.engine.policies.models.own_model.evidence import Evidence, fitted_to_scores, in_other_units, rounded_edges
from fairdesk.engine.policies.models.own_model.points_layout import find_cards
from fairdesk.engine.policies.models.own_model.points_table import scorecard_of
from fairdesk.engine.policies.models.own_model.tree_files import imported_trees, read_lightgbm, read_xgboost
from fairdesk.engine.policies.models.scorecard import Scorecard
from fairdesk.engine.reading.table import Floats, Table
from fairdesk.engine.study.cells import Cell, cell_text

SETTING = "existing.model"
PICKLES = (".pkl", ".pickle", ".joblib", ".jbl", ".dill")
_PICKLE = re.compile(rb"\x80[\x02-\x05]|c(copy_?reg|lightgbm|xgboost|sklearn)")
_BINARY_JSON = re.compile(rb"\{[LlIiU][\x00-\x1f]|binf")
_NO_EVIDENCE = Evidence()
Build = Callable[[Reading], Model]


@dataclass(frozen=True)
class OwnModel:
    """A model as it was understood, which must not be used while it has a `problem`.

    `doubts` are those that matter to its scores, and `notes` say what was settled without the user.
    """

    model: Model | None = None
    sha256: str = ""
    higher_is_better: bool = True
    problem: FairDeskError | None = None
    doubts: tuple[Doubt, ...] = ()
    notes: tuple[Message, ...] = ()
    is_reproduced: bool = False
    evidence: Evidence = _NO_EVIDENCE


@dataclass(frozen=True, eq=False)
class _Trial:
    """One reading, with its scores or with why it gives none."""

    reading: Reading
    model: Model | None = None
    values: Floats = field(default_factory=lambda: np.zeros(0))
    problem: FairDeskError | None = None


def read_own_model(
    path: Path,
    table: Table,
    evidence: Evidence = _NO_EVIDENCE,
    answers: Mapping[str, Cell] | None = None,
    check: Callable[[], None] = lambda: None,
) -> OwnModel:
    """Its inputs are under the names of the table's columns. `answers` are the user's, and `check` raises to cancel."""
    given = {key: cell_text(answer) for key, answer in (answers or {}).items()}
    found = OwnModel()
    try:
        with reading(path, SETTING):
            content = path.read_bytes()
        with naming(path.name):
            found = _Settling(_builder(path, content, table), table, evidence, given, check).result()
            if found.problem:
                raise found.problem
    except FairDeskError as error:
        setting = error.setting if (error.setting or "").startswith("existing.") else SETTING
        return replace(found, problem=FairDeskError(error.message, setting))
    return replace(found, sha256=hashlib.sha256(content).hexdigest(), evidence=evidence)


def _builder(path: Path, content: bytes, table: Table) -> Build:
    if _PICKLE.match(content) or path.suffix.casefold() in PICKLES:
        raise FairDeskError(say("own.pickle"))
    if _BINARY_JSON.match(content):
        raise FairDeskError(say("own.binary"))
    text = content.decode(detect_encoding(content) or "latin-1").lstrip("\ufeff \t\r\n").replace("\r\n", "\n")
    if not text.startswith(("tree\n", "{")):
        return partial(scorecard_of, find_cards(content, table), table)
    try:
        found = read_xgboost(text) if text.startswith("{") else read_lightgbm(text)
        for tree in found.trees:
            tree.check(len(found.names))
    except (ValueError, LookupError, TypeError, ArithmeticError, RecursionError) as error:
        raise FairDeskError(say("own.damaged")) from error
    return partial(imported_trees, found, table)


@dataclass
class _Settling:
    """Tries each doubt's options in turn, keeps those that the evidence prefers, and finds what is left to ask."""

    build: Build
    table: Table
    evidence: Evidence
    given: dict[str, str]
    check: Callable[[], None]
    higher: bool = True
    trials: dict[frozenset[tuple[str, str]], _Trial] = field(default_factory=dict)

    def result(self) -> OwnModel:
        best = self._trial(self.given)
        for _ in range(2):
            direction = self._direction(best)
            if self.higher != (direction is not False):
                self.higher, self.trials = not self.higher, {}
                best = self._trial(best.reading.answers)
            for key in [key for key in best.reading.doubts if key not in self.given]:
                rivals = self._others(best, key) if self._misfit(best) else []
                if rivals and (self._overturns(first := min(rivals, key=self._misfit), best, key)):
                    best = first
        met, model, is_reproduced = best.reading.doubts, best.model, self._reproduces(best)
        confirmations = list(self._confirmations(model)) if model and not is_reproduced else []
        unsettled = [x for x in (*met.values(), *confirmations) if x.key not in self.given and self._is_open(best, x)]
        answered = [x for x in (*met.values(), *confirmations) if x.key in self.given]
        direction = self._direction(best)
        found = OwnModel(model, "", direction is not False, None, (*answered, *unsettled), (), is_reproduced)
        if problem := self._problem(best, direction, answered, unsettled):
            return replace(found, problem=problem)
        settled = [each for each in met.values() if self._was_settled(best, each)]
        return replace(found, doubts=(*answered, *settled), notes=self._notes(best, found, settled))

    def _problem(
        self, best: _Trial, direction: bool | None, answered: list[Doubt], unsettled: list[Doubt]
    ) -> FairDeskError | None:
        evidence, model = self.evidence, best.model
        for doubt in answered:
            takes_numbers = doubt.key in ("base", "missing") or "none" in doubt.options
            if self.given[doubt.key] not in doubt.options and not takes_numbers:
                wrong = say("own.no_such_answer", answer=self.given[doubt.key], key=doubt.key, options=doubt.options)
                return FairDeskError(wrong, f"existing.reading.{doubt.key}")
        is_guessed = any(each.needs_scores for each in unsettled)
        if model and evidence.scores is not None and not self._reproduces(best) and not is_guessed:
            hints = tuple(in_other_units(model, self.table))
            advice = say("own.check_units", inputs=hints) if hints else say("own.check_version")
            return FairDeskError(evidence.side_by_side(model, best.values, self.table, advice), "existing.score")
        if unsettled:
            doubt = unsettled[0]
            question = say("own.question", question=doubt.question, key=doubt.key, options=doubt.options)
            return FairDeskError(question, f"existing.reading.{doubt.key}")
        if not model:
            return best.problem
        if not isinstance(model, Scorecard) and evidence.cutoff is not None and not 0 <= evidence.cutoff <= 1:
            return FairDeskError(say("own.cutoff_range", cutoff=evidence.cutoff), "existing.cutoff")
        if direction is None:
            return FairDeskError(say("own.ask_direction"), "existing.higher_is_better")
        if replace(evidence, repaid=None).direction(best.values) is (not direction):
            return FairDeskError(say("own.other_direction"), "existing.higher_is_better")
        differ_too = None if self._reproduces(best) else evidence.against_decisions(best.values, direction, self.table)
        return FairDeskError(differ_too) if differ_too else None

    def _was_settled(self, best: _Trial, doubt: Doubt) -> bool:
        """Whether FairDesk gave an answer that changes a score, and that nobody would take for granted."""
        answer = best.reading.answer(doubt)
        is_plain = doubt.is_usual and answer == doubt.options[0] and answer in ("none", "lower", "best")
        if is_plain or doubt.key in self.given:
            return False
        return doubt.needs_scores or any(self._differ(best, each) for each in self._others(best, doubt.key))

    def _notes(self, best: _Trial, found: OwnModel, settled: list[Doubt]) -> tuple[Message, ...]:
        assert best.model
        answer, evidence = best.reading.answer, self.evidence
        notes = [say("own.settled", question=each.question, answer=answer_in_words(answer(each))) for each in settled]
        if evidence.higher_is_better is None and not (found.higher_is_better and isinstance(best.model, Scorecard)):
            notes.append(say("own.found_higher" if found.higher_is_better else "own.found_lower"))
        if evidence.scores is not None and (rows := np.count_nonzero(evidence.errors(best.model, best.values))):
            notes.append(say("own.few_slips", rows=int(rows)))
        if isinstance(best.model, Scorecard) and not found.is_reproduced and (rounded := self._rounded(best.model)):
            notes.append(rounded)
        return tuple(notes)

    def _trial(self, answers: Mapping[str, str]) -> _Trial:
        if (key := frozenset(answers.items())) not in self.trials:
            own, scores = Reading(answers), self.evidence.scores
            try:
                trial = self._scored(own, model := self.build(own))
                if isinstance(model, Scorecard) and scores is not None and self._misfit(trial):
                    trial = min(trial, self._scored(own, fitted_to_scores(model, self.table, scores)), key=self._misfit)
            except FairDeskError as error:
                trial = _Trial(own, problem=error)
            self.trials[key] = trial
        return self.trials[key]

    def _scored(self, own: Reading, model: Model) -> _Trial:
        model = model.without_favour(self.higher) if isinstance(model, Scorecard) else model
        values = model.score(model.encode(self.table), self.check)
        return _Trial(own, model, values if isinstance(model, Scorecard) else expit(values))

    def _others(self, trial: _Trial, key: str) -> list[_Trial]:
        doubt = trial.reading.doubts.get(key)
        options = [x for x in doubt.options if x != trial.reading.answer(doubt)] if doubt else []
        return [self._trial({**trial.reading.answers, key: each}) for each in options]

    def _misfit(self, trial: _Trial) -> float:
        if self.evidence.scores is None and self.evidence.approved is None:
            return 0.0
        if not trial.model:
            return np.inf
        if self.evidence.scores is not None:
            return float(self.evidence.errors(trial.model, trial.values).sum())
        return float(self.evidence.overrides(trial.values, self.higher).sum())

    def _overturns(self, rival: _Trial, best: _Trial, key: str) -> bool:
        if self.evidence.scores is None and best.reading.doubts[key].is_usual:
            return self._rules_out(rival, best)
        return self._misfit(rival) < self._misfit(best)

    def _rules_out(self, best: _Trial, other: _Trial) -> bool:
        """Decisions cannot speak against a reading that gives no scores: it may be the right sheet, with a slip."""
        return bool(best.model and other.model) and self.evidence.prefers(best.values, other.values, self.higher)

    def _reproduces(self, trial: _Trial) -> bool:
        return trial.model is not None and self.evidence.is_reproduced(trial.model, trial.values)

    def _differ(self, first: _Trial, second: _Trial) -> bool:
        return not (first.model and second.model and np.allclose(first.values, second.values, rtol=0, atol=1e-9))

    def _is_open(self, best: _Trial, doubt: Doubt) -> bool:
        if doubt.is_usual or doubt.needs_scores or self._reproduces(best):
            return doubt.needs_scores and not self._reproduces(best)
        others = self._others(best, doubt.key)
        if not best.model:
            return any(each.model for each in others)
        return not others or any(self._differ(best, each) and not self._rules_out(best, each) for each in others)

    def _direction(self, trial: _Trial) -> bool | None:
        """A scorecard's points are higher for the better, unless the file shows otherwise."""
        if self.evidence.higher_is_better is not None or not trial.model:
            return self.evidence.higher_is_better
        shown = self.evidence.direction(trial.values)
        return True if shown is None and isinstance(trial.model, Scorecard) else shown

    def _confirmations(self, model: Model) -> Iterator[Doubt]:
        if inputs := tuple(in_other_units(model, self.table)):
            yield Doubt("units", say("own.ask_units", inputs=inputs), ("right",))
        if isinstance(model, Scorecard) and (rounded := self._rounded(model)):
            # Unrounded points, or an edge such as 644.50, show that the library chose the edges, and no person.
            lines = [each for bins in model.bins for each in bins]
            from_library = any(round(x.points, 6) != x.points or (x.high and x.high > 10 and x.high % 1) for x in lines)
            yield from [Doubt("rounding", rounded, ("printed",))] if from_library else []

    def _rounded(self, card: Scorecard) -> Message | None:
        edges = list(rounded_edges(card, self.table))
        rows = int(np.any([near for *_, near in edges], axis=0).sum())
        names = tuple(dict.fromkeys(card.names[place] for place, *_ in edges))
        return say("points.rounded_edges", columns=names, rows=rows) if edges else None


def answer_in_words(answer: str) -> Message | str:
    known = ("best", "all", "none", "blank", "lower", "upper", "nearest", "right", "printed")
    return say(f"own.answer.{answer}") if answer in known else answer
