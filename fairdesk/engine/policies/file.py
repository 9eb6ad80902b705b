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
from fairdesk.engine.policies.rule import Policy, Reach
from fairdesk.engine.policies.rules import BreakEven, Cutoff, Recorded
from fairdesk.engine.policies.saved import SavedPolicy, StudyMetrics
from fairdesk.engine.policies.scores import Amount, CardScore, ColumnScore, ModelScore, Payoffs, Score
from fairdesk.engine.policies.tilt import Calibration, GroupAdjustment, SecondModel, Tilt
from fairdesk.engine.reading.table import Notation

SUFFIX = ".fairpolicy"

_SCORE = s.by_kind(
    model=s.record(ModelScore, "higher_is_better", model=MODEL),
    card=s.record(CardScore, "higher_is_better", model=MODEL),
    column=s.record(ColumnScore, "column higher_is_better"),
)
s.stored_as(Score, _SCORE)
s.record(Amount, "typical column")
_CONDITION = s.record(Cutoff, "score cutoff", recorded=("is_actual", s.FLAG))
s.record(Reach, floor=s.optional(_CONDITION), bounds=s.list_of(_CONDITION))
_BASE_RULES = {
    "recorded": s.record(Recorded, "approved score", column=("decision_column", s.optional(s.TEXT))),
    "cutoff": s.record(Cutoff, "score cutoff reach", recorded=("is_actual", s.FLAG)),
    "break_even": s.record(BreakEven, "gain loss reach", score=_SCORE),
}
_BASE = s.by_kind(**_BASE_RULES)
s.record(FlipRates, "keep lift")
s.record(CutoffShare, "cutoff share")
s.record(Calibration, "scores log_odds")
s.record(SecondModel, "shift", model=MODEL)
_PAYOFFS = s.record(Payoffs, "gain loss amount")
_ADJUSTMENTS = s.list_of(s.record(GroupAdjustment, "bonuses", population=s.one_of("good bad all"), model=MODEL))
_TILT = "score calibration offset default_cost second reach"
_RULE = s.by_kind(
    **_BASE_RULES,
    flip=s.record(Flip, "attribute groups", base=_BASE),
    group_cutoffs=s.record(GroupCutoffs, "score attribute groups", base=_BASE),
    tilt=s.record(Tilt, _TILT, stakes=("payoffs", _PAYOFFS), leanings=("adjustments", _ADJUSTMENTS)),
)
_USE = s.one_of("none selection training decision")
POLICY = s.record(Policy, "method setting change", attribute_use=_USE, rule=_RULE)
_DECIMAL, _DATE_ORDER = s.optional(s.one_of(". ,")), s.optional(s.one_of("dmy mdy"))
s.record(Notation, "stated thousands labels formatted heading", decimal=_DECIMAL, date_order=_DATE_ORDER)
_LAYOUT = s.map_of(s.either(s.TEXT, s.WHOLE, s.FLAG, s.TEXTS))
_READING = s.record(ReadSchema, "id missing columns notations", layout=_LAYOUT)
s.record(StudyMetrics, "title file sha256 rows total revenue_kept attribute criterion gap groups")
s.record(UsualValues, "low high numbers words blank_learnt rare_learnt")
s.record(InputBaseline, "columns application")
_SAVED = s.record(
    SavedPolicy,
    "policy figures notes seed scope likely_id baseline wording language law protected recorded",
    recipe=("schema", _READING),
    lot_columns=("draw_columns", s.TEXTS),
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
