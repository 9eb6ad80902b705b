"""The building blocks of a storage schema, on pydantic's core schemas.

A record lists its stored keys itself, so renaming or adding a field of a working type changes no file.
"""

from collections.abc import Callable
from typing import Any

from pydantic import BaseModel
from pydantic_core import core_schema as core

from fairdesk.engine.base.i18n import Message, Value

Schema = core.CoreSchema

TEXT, NUMBER, WHOLE, FLAG = core.str_schema(), core.float_schema(), core.int_schema(), core.bool_schema()
optional = core.nullable_schema
MAYBE_TEXT, MAYBE_NUMBER = optional(TEXT), optional(NUMBER)

_ATTRIBUTES: dict[type, dict[str, str]] = {Message: {"key": "key", "values": "values"}}
_KINDS: dict[type, dict[str, str]] = {}


def list_of(item: Schema) -> Schema:
    return core.tuple_schema([item], variadic_item_index=0)


def map_of(value: Schema) -> Schema:
    return core.dict_schema(TEXT, value)


def one_of(words: str) -> Schema:
    return core.literal_schema(words.split())


def either(*schemas: Schema) -> Schema:
    return core.union_schema(list(schemas))


def each(schema: Schema, keys: str) -> dict[str, Any]:
    """Several keys of a record, with the same schema."""
    return dict.fromkeys(keys.split(), schema)


def read_by(convert: Callable[[Any], Any], schema: Schema | None = None) -> Schema:
    return core.no_info_after_validator_function(convert, schema or core.any_schema())


def section(model: type[BaseModel]) -> Schema:
    """A schema for settings, which are stored under their keys in the study or profile file."""
    return read_by(model.model_validate)


def record(working: type, /, **keys: Schema | tuple[str, Schema]) -> Schema:
    """A JSON object with these keys. Where the attribute has another name, give `(attribute, schema)`.

    A key that a file lacks takes the working type's default.
    """
    pairs = {key: given if isinstance(given, tuple) else (key, given) for key, given in keys.items()}
    _ATTRIBUTES[working] = {key: attribute for key, (attribute, _) in pairs.items()}
    fields = {name: core.typed_dict_field(schema, validation_alias=key) for key, (name, schema) in pairs.items()}
    stored = core.typed_dict_schema(fields, total=False)
    return core.no_info_after_validator_function(lambda values: working(**values), stored, metadata={"type": working})


def by_kind(**records: Schema) -> Schema:
    """One of several records, told apart by the key `kind`."""
    for kind, schema in records.items():
        _KINDS[schema["metadata"]["type"]] = {"kind": kind}
    return core.tagged_union_schema(dict(records), "kind")


def by_name(schemas: dict[str, Schema]) -> Schema:
    """A dict with a schema for each key. Any other key, as from a later release, is kept as it is."""
    fields = {name: core.typed_dict_field(schema) for name, schema in schemas.items()}
    return core.typed_dict_schema(fields, total=False, extra_behavior="allow")


def stored_form(value: Any) -> dict[str, Any] | None:
    """The keys of a value's record, or None if its type has no record."""
    if (attributes := _ATTRIBUTES.get(type(value))) is None:
        return None
    stored = {key: getattr(value, attribute) for key, attribute in attributes.items()}
    return stored | _KINDS[type(value)] if type(value) in _KINDS else stored


def _message(stored: dict[str, Any]) -> Message:
    return Message(stored["key"], {name: _value(value) for name, value in dict(stored["values"]).items()})


def _value(stored: Any) -> Value:
    if isinstance(stored, list):
        return tuple(_message(item) if isinstance(item, dict) else item for item in stored)
    return _message(stored) if isinstance(stored, dict) else stored


MESSAGE = read_by(_message)
MAYBE_MESSAGE, MESSAGES, TEXTS, NUMBERS = optional(MESSAGE), list_of(MESSAGE), list_of(TEXT), list_of(NUMBER)
