"""The base class and field types of a study's sections."""

from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict

from fairdesk.engine.study.cells import Cell, Selector


class Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


def _as_list(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


ONE_OR_MORE = BeforeValidator(_as_list)
Cells = Annotated[tuple[Cell, ...], ONE_OR_MORE]
Names = Annotated[tuple[str, ...], ONE_OR_MORE]
Selection = Annotated[Selector, BeforeValidator(lambda value: value if isinstance(value, str) else _as_list(value))]
