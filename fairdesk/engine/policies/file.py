"""The .fairpolicy file and its storage schema. Projects store their policies in the same records."""

from os import PathLike
from pathlib import Path
from typing import Any

from fairdesk.engine.base import storage as s
from fairdesk.engine.policies.archive import MODEL, Archive
from fairdesk.engine.policies.group_rules import CutoffShare, Flip, FlipRates, GroupCutoffs
from fairdesk.engine.policies.models.usual_values import InputBaseline, UsualValues
from fairdesk.engine.policies.private_values import flag_policy
from fairdesk.engine.policies.read_schema import ReadSchema
from fairdesk.engine.policies.records import BY_GROUP, CELLS, COUNTS, ESTIMATE, GROUP_RULE, SELECTORS
from fairdesk.engine.policies.rule import Policy, Reach
from fairdesk.engine.policies.rules import BreakEven, Cutoff, Recorded
from fairdesk.engine.policies.saved import SavedPolicy, StudyMetrics
from fairdesk.engine.policies.scores import Amount, CardScore, ColumnScore, ModelScore, Payoffs
from fairdesk.engine.policies.tilt import Calibration, GroupAdjustment, SecondModel, Tilt
from fairdesk.engine.reading.table import Notation
from fairdesk.engine.study.reading import ColumnSettings

SUFFIX = ".fairpolicy"

_SCORE = s.by_kind(
    model=s.record(ModelScore, model=MODEL, higher_is_better=s.FLAG),
    card=s.record(CardScore, model=MODEL, higher_is_better=s.FLAG),
    column=s.record(ColumnScore, column=s.TEXT, higher_is_better=s.FLAG),
)
_AMOUNT = s.record(Amount, typical=s.NUMBER, column=s.MAYBE_TEXT)
_CUTOFF = {"score": _SCORE, "cutoff": s.NUMBER, "recorded": s.FLAG}
_CONDITION = s.record(Cutoff, **_CUTOFF)
_REACH = s.record(Reach, floor=s.optional(_CONDITION), bounds=s.list_of(_CONDITION))
_BASE_RULES = {
    "recorded": s.record(Recorded, column=s.MAYBE_TEXT, approved=CELLS, score=s.optional(_SCORE)),
    "cutoff": s.record(Cutoff, **_CUTOFF, reach=_REACH),
    "break_even": s.record(BreakEven, score=_SCORE, gain=_AMOUNT, loss=_AMOUNT, reach=_REACH),
}
_BASE = s.by_kind(**_BASE_RULES)
_FLIPS = s.record(FlipRates, keep=s.NUMBER, lift=s.NUMBER)
_CUTOFFS = s.list_of(s.record(CutoffShare, cutoff=s.NUMBER, share=s.NUMBER))
_ADJUSTMENT = s.record(GroupAdjustment, population=s.one_of("good bad all"), model=MODEL, bonuses=s.NUMBERS)
_RULE = s.by_kind(
    **_BASE_RULES,
    flip=s.record(Flip, base=_BASE, attribute=GROUP_RULE, groups=s.map_of(_FLIPS)),
    group_cutoffs=s.record(GroupCutoffs, base=_BASE, score=_SCORE, attribute=GROUP_RULE, groups=s.map_of(_CUTOFFS)),
    tilt=s.record(
        Tilt,
        score=_SCORE,
        stakes=("payoffs", s.record(Payoffs, **s.each(_AMOUNT, "gain loss amount"))),
        leanings=("adjustments", s.list_of(_ADJUSTMENT)),
        calibration=s.optional(s.record(Calibration, scores=s.NUMBERS, log_odds=s.NUMBERS)),
        **s.each(s.NUMBER, "offset default_cost"),
        second=s.optional(s.record(SecondModel, model=MODEL, shift=s.NUMBER)),
        reach=_REACH,
    ),
)
_USE = s.one_of("none selection training decision")
POLICY = s.record(Policy, method=s.TEXT, setting=s.MAYBE_NUMBER, attribute_use=_USE, rule=_RULE, change=s.MAYBE_MESSAGE)
NOTATIONS = s.map_of(
    s.record(
        Notation,
        decimal=s.optional(s.one_of(". ,")),
        date_order=s.optional(s.one_of("dmy mdy")),
        **s.each(s.FLAG, "stated thousands labels formatted"),
        heading=s.MAYBE_TEXT,
    )
)
_READING = s.record(
    ReadSchema,
    id=s.MAYBE_TEXT,
    missing=CELLS,
    columns=s.map_of(s.section(ColumnSettings)),
    layout=s.map_of(s.either(s.TEXT, s.WHOLE, s.FLAG, s.TEXTS)),
    notations=NOTATIONS,
)
_METRICS = s.record(
    StudyMetrics,
    **s.each(s.TEXT, "title file sha256 rows"),
    total=COUNTS,
    revenue_kept=s.MAYBE_NUMBER,
    **s.each(s.MAYBE_TEXT, "attribute criterion"),
    gap=ESTIMATE,
    groups=BY_GROUP,
)
_USUAL = s.record(
    UsualValues,
    **s.each(s.MAYBE_NUMBER, "low high"),
    numbers=s.NUMBERS,
    words=s.TEXTS,
    **s.each(s.FLAG, "blank_learnt rare_learnt"),
)
INPUT_BASELINE = s.record(InputBaseline, columns=s.map_of(_USUAL), application=s.TEXTS)
_SAVED = s.record(
    SavedPolicy,
    policy=POLICY,
    recipe=("schema", _READING),
    figures=_METRICS,
    notes=s.MESSAGES,
    seed=s.WHOLE,
    lot_columns=("draw_columns", s.TEXTS),
    scope=SELECTORS,
    likely_id=s.MAYBE_TEXT,
    baseline=s.optional(INPUT_BASELINE),
    wording=s.map_of(s.TEXT),
)


def _without_baseline(policy: dict[str, Any]) -> None:
    """Format 1 had no usual values, and only a new run can supply them. It goes on deciding as it did."""
    policy["baseline"] = None


_ARCHIVE = Archive[SavedPolicy]("policy", _SAVED, migrations=(_without_baseline, flag_policy))


def policy_bytes(saved: SavedPolicy) -> bytes:
    """The content of a .fairpolicy file: the same bytes for the same policy."""
    return _ARCHIVE.pack(saved)


def load_policy(path: str | PathLike[str]) -> SavedPolicy:
    """Open a .fairpolicy file. Raises FairDeskError if it is damaged, was edited, or is from a newer FairDesk."""
    return _ARCHIVE.load(Path(path))
