"""The lender's model file, whichever kind it is. Nothing in it is ever run."""

import hashlib
import re
from pathlib import Path
from typing import NamedTuple

from fairdesk.engine.base import FairDeskError, naming, say
from fairdesk.engine.base.encoding import detect_encoding
from fairdesk.engine.base.files import reading
from fairdesk.engine.policies.models.inputs import Input
from fairdesk.engine.policies.models.model import Model
from fairdesk.engine.policies.models.own_model.columns import columns_named
from fairdesk.engine.policies.models.own_model.points_table import read_points_table
from fairdesk.engine.policies.models.own_model.tree_files import read_lightgbm, read_xgboost
from fairdesk.engine.policies.models.tree_model import ImportedTrees
from fairdesk.engine.policies.models.trees import trees_text
from fairdesk.engine.reading.table import Table
from fairdesk.engine.study.cells import cell_key

SETTING = "existing.model"
PICKLES = (".pkl", ".pickle", ".joblib", ".jbl", ".dill")
_PICKLE = re.compile(rb"\x80[\x02-\x05]|c(copy_?reg|lightgbm|xgboost|sklearn)")
_BINARY_JSON = re.compile(rb"\{[LlIiU][\x00-\x1f]|binf")


class OwnModel(NamedTuple):
    model: Model
    sha256: str


def read_own_model(path: Path, table: Table) -> OwnModel:
    """Its inputs are under the names of the table's columns. Raises FairDeskError where the two do not fit."""
    with reading(path, SETTING):
        content = path.read_bytes()
    try:
        with naming(path.name):
            return OwnModel(_model(path, content, table), hashlib.sha256(content).hexdigest())
    except FairDeskError as error:
        raise FairDeskError(error.message, SETTING) from error


def _model(path: Path, content: bytes, table: Table) -> Model:
    if _PICKLE.match(content) or path.suffix.casefold() in PICKLES:
        raise FairDeskError(say("own.pickle"))
    if _BINARY_JSON.match(content):
        raise FairDeskError(say("own.binary"))
    text = content.decode(detect_encoding(content) or "latin-1").lstrip("\ufeff \t\r\n").replace("\r\n", "\n")
    if not text.startswith(("tree\n", "{")):
        return read_points_table(path, table)
    try:
        found = read_xgboost(text) if text.startswith("{") else read_lightgbm(text)
        for tree in found.trees:
            tree.check(len(found.names))
    except (ValueError, LookupError, TypeError, ArithmeticError, RecursionError) as error:
        raise FairDeskError(say("own.damaged")) from error
    inputs = []
    for column, categories in zip(columns_named(found.names, table), found.categories, strict=True):
        keys = tuple(map(cell_key, categories or ()))
        if len(set(keys)) < len(keys):
            twin = next(key for key in keys if keys.count(key) > 1)
            raise FairDeskError(say("own.twin_categories", column=column.name, value=twin))
        if column.type != "number" and not set(keys) & set(column.keys):
            raise FairDeskError(say("own.needs_numbers", column=column.name, example=column.cells.categories[0]))
        inputs.append(Input(column.name, "number" if categories is None else "text", keys))
    return ImportedTrees(tuple(inputs), trees_text(found.trees, len(inputs)))
