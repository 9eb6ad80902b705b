"""The model interface."""

import hashlib
from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from functools import cached_property
from typing import ClassVar

from fairdesk.engine.base import Check
from fairdesk.engine.policies.models.inputs import Input, Matrix, encode
from fairdesk.engine.policies.models.trees import Tree
from fairdesk.engine.policies.models.usual_values import UsualValues
from fairdesk.engine.reading.table import Floats, Table


@dataclass(frozen=True)
class Model(ABC):
    """A model that scores applicants. Its stored form is `kind`, `inputs` and `text`. Each `check` raises to cancel."""

    kind: ClassVar[str]
    is_trained_here: ClassVar[bool] = True
    """Whether its score is FairDesk's log-odds of repayment, and a blank that it never learnt has to be filled."""
    inputs: tuple[Input, ...]
    text: str = field(repr=False)

    @abstractmethod
    def score(self, matrix: Matrix, check: Check) -> Floats:
        """The log-odds, with a column for each class where there are several."""

    @abstractmethod
    def contributions(self, matrix: Matrix, check: Check) -> Floats:
        """A column for each input's part in the score, then one for the mean score; class by class."""

    def training_ranges(self) -> dict[str, UsualValues]:
        """What its text shows of each input's least and greatest value and its blanks, for want of a baseline."""
        return {}

    def trees(self) -> tuple[Tree, ...]:
        """If its score is a sum of trees, over numbers in double precision."""
        return ()

    @property
    def missing(self) -> float | None:
        """The number that it reads as a blank, if any."""
        return None

    def encode(self, table: Table) -> Matrix:
        return encode(self.inputs, table)

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(self.text.encode()).hexdigest()

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(each.name for each in self.inputs)
