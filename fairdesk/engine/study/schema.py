"""The study's keys, as docs/study-file.md describes them."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field, field_validator, model_validator

from fairdesk.engine.study.cells import MARKUP, Cell, cell_key, heading_words
from fairdesk.engine.study.estimation import Estimation
from fairdesk.engine.study.reading import ColumnSettings, DateOrColumn, Source
from fairdesk.engine.study.section import ONE_OR_MORE, OR_PERCENT, Cells, Names, Section, Selection, as_fraction

FORMAT = 1
PRESENTATION = ("title", "language", "reasons", "signatories", "review", "checked")
CROSS = " × "
# No weight, sum or price is larger, and the squares of such numbers' products stay finite.
LARGEST = 1e15

Criterion = Literal[
    "equal_opportunity", "equalized_odds", "average_odds", "demographic_parity", "relative_approval_gap"
]
_RateGap = Literal["eod", "aod", "fpr_gap", "approval_gap"]
_Ratio = Literal["impact_ratio", "tpr_ratio", "fpr_ratio"]
_Stage = Literal["denial_ratio", "withdrawal_gap"]
_Regression = Literal["denial_odds_ratio", "regression_price_gap"]
_Adjusted = Literal["adjusted_approval_gap", "adjusted_price_gap", "adjusted_withdrawal_gap"]
Metric = Literal[_RateGap, _Ratio, "eod_estimated", "shortfall", "smd", "price_gap", _Adjusted, _Stage, _Regression]
PriceUnit = Literal["percent", "bp", "fraction", "money"]
BASIS_POINTS: dict[PriceUnit, float | None] = {"percent": 100.0, "bp": 1.0, "fraction": 10_000.0, "money": None}
"""The basis points in one unit of the price."""
Baseline = Literal["existing", "full", "blind"]
Direction = Literal["up", "down", "free"]
Positive = Annotated[float, Field(gt=0, le=LARGEST)]
Fraction = Annotated[float, Field(ge=0, le=1), OR_PERCENT]
Positives = Annotated[tuple[Positive, ...], Field(min_length=1), ONE_OR_MORE]


class Data(Source):
    weight: str | None = None
    impute: Literal["none", "mode"] = "none"
    keep: dict[str, Selection] = {}
    segment: str | None = None


class Outcome(Section):
    column: str
    good: Annotated[Cells, Field(min_length=1)]
    bad: Cells = ()
    date: str | None = None
    window_months: Annotated[int, Field(ge=0, le=600, strict=True)] | None = None
    as_of: DateOrColumn | None = None


class Attribute(Estimation):
    column: str | None = None
    name: str | None = None
    cross: Names = ()
    groups: dict[str, Selection] = {}
    reference: str | int | None = None
    unknown: Cells = ()
    not_judged: Cells = ()

    @property
    def label(self) -> str:
        return attribute_label(dict(self))

    @property
    def estimation(self) -> Estimation | None:
        keys = self.model_dump(include=set(Estimation.model_fields))
        return Estimation(**keys) if self.estimate or self.probabilities else None


def attribute_label(settings: Mapping[str, Any]) -> str:
    estimated = settings.get("estimate") or ("group" if settings.get("probabilities") else None)
    return settings.get("name") or settings.get("column") or estimated or CROSS.join(settings.get("cross", ()))


class Existing(Section):
    decision: str | None = None
    approved: Cells = ()
    refused: Cells = ()
    score: str | None = None
    cutoff: float | None = None
    higher_is_better: bool | None = None
    price: str | None = None
    controls: Names = ()
    withdrawn: Cells = ()
    reasons: Names = ()
    decided_by: Names = ()
    price_unit: PriceUnit = "percent"
    price_controls: Names | None = None
    model: Path | None = None
    reading: dict[str, Cell] = {}

    @property
    def audited_score(self) -> str | None:
        """The column of scores that is audited. Beside a model, that column only checks the model."""
        return None if self.model else self.score

    @property
    def favours_high(self) -> bool:
        """The direction of a column of scores. That of a model may have to be found."""
        return self.higher_is_better is not False

    @property
    def is_scored(self) -> bool:
        return bool(self.score or self.model)

    @property
    def controls_of_price(self) -> tuple[str, ...]:
        return self.controls if self.price_controls is None else self.price_controls


Among = Literal["all", "approved", "below_cutoff", "above_cutoff"]


class OutcomeTest(Section):
    """Any other outcome. With `values` it is a yes or a no, and without them a number."""

    name: str
    column: str
    values: Cells = ()
    better: Literal["higher", "lower"]
    among: Among = "all"
    unit: str | None = None
    controls: Names | None = None
    threshold: Annotated[Positive, OR_PERCENT] | None = None


class Restitution(Section):
    """What a gap in the price comes to. The `rate` is the one that is paid: by default the price."""

    term: str
    term_unit: Literal["months", "years"] | None = None
    rate: str | None = None
    opened: str | None = None
    as_of: DateOrColumn | None = None


class Review(Section):
    """The files to read: by default those of each material finding. `within` is how far apart a pair may be."""

    stage: str | None = None
    attribute: str | None = None
    group: str | None = None
    segment: str | None = None
    by: str | None = None
    unit: str | None = None
    size: Annotated[int, Field(ge=1)] = 50
    within: dict[str, Annotated[float, Field(ge=0, le=LARGEST)]] = {}


class Redlining(Section):
    """The lender against its `market`. `lender` is its LEI there, where the data file does not tell it."""

    market: Path | None = None
    lender: str | None = None
    area: Cells = ()
    peers: Names = ()
    tracts: Path | None = None
    shapes: Path | None = None


class Training(Section):
    train: bool | None = None
    protected: Names = ()
    allow: Names = ()
    exclude: Names = ()
    cutoff: Fraction | None = None
    tune: bool = False


class Money(Section):
    gain: Annotated[Positive | str, OR_PERCENT] = 1.0
    loss: Annotated[Positive | str, OR_PERCENT] = 1.0
    amount: str | None = None
    currency: str | None = None
    applications_per_year: Positive | None = None


class Split(Section):
    column: str | None = None
    shares: tuple[Annotated[float, OR_PERCENT], ...] = (0.5, 0.2, 0.3)
    date: str | None = None
    customer: str | None = None
    in_sample: bool = False


class CostSweep(Section):
    costs: Positives = tuple(float(cost) for cost in range(1, 51))


class FairnessSweep(Section):
    cost: Positive | None = None
    factors: Positives | None = None


class Signatories(Section):
    author: str = ""
    reviewer: str = ""
    chair: str = ""


class Limit(Section):
    attribute: str
    criterion: Criterion
    limit: Fraction
    groups: Cells | None = None


class ScorecardSettings(Section):
    """A score of `base` stands for `odds` good loans to one bad, and each `pdo` points more double the odds."""

    monotone: bool = True
    directions: dict[str, Direction] = {}
    base: Annotated[float, Field(ge=-1e6, le=1e6)] = 600
    odds: Positive = 50
    pdo: Annotated[float, Field(ge=1, le=10_000)] = 20


_QUICK_METHODS = ("drop_input", "cutoff", "flip", "group_cutoffs")
USUAL_METHODS = (*_QUICK_METHODS, "blind_tilt", "scorecard", "scorecard_search", "blind_search")


class Repair(Section):
    """The search for remedies. A run settles the `criterion`, `limits`, `confidence` and odds that are left out."""

    attribute: str
    criterion: Criterion | None = None
    limits: Annotated[tuple[Fraction, ...], Field(min_length=1), ONE_OR_MORE] = ()
    methods: Annotated[Names, Field(min_length=1)] = USUAL_METHODS
    groups: Cells | None = None
    confidence: Annotated[float, Field(ge=0.5, lt=1), OR_PERCENT] | None = None
    unknown_odds: Annotated[tuple[Annotated[float, Field(ge=0.01, le=100)], ...], ONE_OR_MORE] = ()
    allow_training: bool = False
    base: Baseline | None = None
    cost_sweep: CostSweep = CostSweep()
    fairness_sweep: FairnessSweep = FairnessSweep()
    also: Annotated[tuple[Limit, ...], ONE_OR_MORE] = ()
    min_approval_rate: Fraction | None = None
    max_bad_rate: Fraction | None = None
    keep_inputs: Names = ()
    scorecard: ScorecardSettings = ScorecardSettings()


class WhatIf(Section):
    """A cut-off on today's score, or on the `card` whose digest begins so. A weight of 0 takes an input out."""

    name: str = ""
    cutoff: float
    weights: dict[str, Annotated[float, Field(ge=0, le=2), OR_PERCENT]] = {}
    card: str = ""


class Study(Section):
    """Everything that a run does. `parse_study` builds one with every check."""

    format: Annotated[int, Field(ge=1)] = FORMAT
    title: str = ""
    seed: Annotated[int, Field(ge=0, lt=2**31)] = 0
    profile: str = "us-ecoa"
    language: Literal["en", "fr"] = "en"
    data: Data
    demographics: Source | None = None
    column: dict[str, ColumnSettings] = {}
    outcome: Outcome | None = None
    attribute: Annotated[tuple[Attribute, ...], ONE_OR_MORE] = ()
    existing: Existing | None = None
    test: Annotated[tuple[OutcomeTest, ...], ONE_OR_MORE] = ()
    restitution: Restitution | None = None
    review: Review = Review()
    redlining: Redlining = Redlining()
    thresholds: dict[Metric, Positive] = {}
    model: Training = Training()
    money: Money | None = None
    split: Split = Split()
    repair: Repair | None = None
    what_if: dict[Annotated[str, Field(pattern=r"^[1-9][0-9]{0,5}$")], WhatIf] = {}
    reasons: dict[str, str] = {}
    signatories: Signatories = Signatories()
    checked: Names = ()

    @model_validator(mode="before")
    @classmethod
    def _own_if_tested(cls, settings: Any) -> Any:
        """Tests are of the lender's own doings, even where the file has no decision or price."""
        return {"existing": {}} | settings if isinstance(settings, dict) and settings.get("test") else settings

    @field_validator("thresholds", mode="before")
    @classmethod
    def _as_fractions(cls, given: Any) -> Any:
        """A threshold on a price is in the price's own units, which a percent sign would leave in doubt."""
        if not isinstance(given, dict):
            return given
        return {metric: each if "price" in str(metric) else as_fraction(each) for metric, each in given.items()}

    def presented_as(self, other: "Study") -> "Study":
        """With the other's `PRESENTATION` and labels, which change no figure."""
        labels = {name: each.label for name, each in other.column.items() if each.label}
        return self.labelled(labels).model_copy(update={key: getattr(other, key) for key in PRESENTATION})

    def labelled(self, labels: dict[str, str]) -> "Study":
        """With those labels of columns, and no others."""
        own = {name: x for name, x in self.column.items() if not x.label or x != ColumnSettings(label=x.label)}
        columns = {x: own.get(x, ColumnSettings()).model_copy(update={"label": labels.get(x)}) for x in (*own, *labels)}
        return self.model_copy(update={"column": columns})

    @property
    def trains(self) -> bool:
        return self.existing is None if self.model.train is None else self.model.train

    def difference_of(self, column: str | None) -> tuple[str, ...]:
        """The two columns whose difference that one is, if it is one."""
        return next((x.difference for name, x in self.column.items() if cell_key(name) == cell_key(column or "")), ())

    @property
    def price_is_markup(self) -> bool:
        price = self.existing.price if self.existing else None
        return bool(self.difference_of(price) or re.search(MARKUP, " ".join(heading_words(price or ""))))

    @property
    def estimates(self) -> bool:
        return any(each.estimation for each in self.attribute)

    @property
    def base(self) -> Baseline:
        """The baseline that the remedies start from."""
        if self.repair and self.repair.base:
            return self.repair.base
        return "blind" if self.trains else "existing"
