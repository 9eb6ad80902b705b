"""The base class and field types of a study's sections."""

import re
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict

from fairdesk.engine.study.cells import Cell, Selector


class Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


def _as_list(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


def as_fraction(value: Any) -> Any:
    """Text such as "10 %" is the number 0.1."""
    found = re.fullmatch(r"\s*(\d+(?:[.,]\d*)?|[.,]\d+)\s*[%％]\s*", value) if isinstance(value, str) else None
    return float(f"{found[1].replace(',', '.')}e-2") if found else value


OR_PERCENT = BeforeValidator(as_fraction)
ONE_OR_MORE = BeforeValidator(_as_list)
Cells = Annotated[tuple[Cell, ...], ONE_OR_MORE]
Names = Annotated[tuple[str, ...], ONE_OR_MORE]
Selection = Annotated[Selector, BeforeValidator(lambda value: value if isinstance(value, str) else _as_list(value))]
