"""The building blocks of a storage schema, on pydantic's core schemas.

A record lists its stored keys itself, so renaming or adding a field of a working type changes no file.
What a key holds follows from its field's annotation, unless the record says otherwise.
"""

from collections.abc import Callable
from functools import reduce
from operator import or_
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

from pydantic_core import core_schema as core

from fairdesk.engine.base.i18n import Message, Value

Schema = core.CoreSchema

TEXT, NUMBER, WHOLE, FLAG = core.str_schema(), core.float_schema(), core.int_schema(), core.bool_schema()
optional = core.nullable_schema
MAYBE_NUMBER = optional(NUMBER)

_SCHEMAS: dict[Any, Schema] = {str: TEXT, float: NUMBER, int: WHOLE, bool: FLAG}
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


def read_by(convert: Callable[[Any], Any], schema: Schema | None = None) -> Schema:
    return core.no_info_after_validator_function(convert, schema or core.any_schema())


def stored_as(annotation: Any, schema: Schema) -> Schema:
    """Make that the schema of every field with this annotation, in the records that follow."""
    _SCHEMAS[annotation] = schema
    return schema


def schema_of(annotation: Any) -> Schema:
    """The schema of a field. A `Literal` is any text, and settings have their keys in the study or profile file."""
    origin, parts = get_origin(annotation), get_args(annotation)
    if annotation in _SCHEMAS or origin is Literal:
        return _SCHEMAS.get(annotation, TEXT)
    if origin in (tuple, dict):
        return list_of(schema_of(parts[0])) if origin is tuple else map_of(schema_of(parts[1]))
    if origin not in (Union, UnionType):
        return read_by(annotation.model_validate)
    if NoneType in parts:
        return optional(schema_of(reduce(or_, (part for part in parts if part is not NoneType))))
    return either(*map(schema_of, parts))


def record(working: type, keys: str = "", /, **others: Schema | tuple[str, Schema]) -> Schema:
    """A JSON object with these keys, which the records that follow take for any field of the working type.

    The `others` have their own schema, or `(attribute, schema)` where the attribute has another name.
    A key that a file lacks takes the working type's default.
    """
    annotations = get_type_hints(working)
    pairs = {key: (key, schema_of(annotations[key])) for key in keys.split()}
    pairs |= {key: given if isinstance(given, tuple) else (key, given) for key, given in others.items()}
    _ATTRIBUTES[working] = {key: attribute for key, (attribute, _) in pairs.items()}
    fields = {name: core.typed_dict_field(schema, validation_alias=key) for key, (name, schema) in pairs.items()}
    stored = core.typed_dict_schema(fields, total=False)
    schema = core.no_info_after_validator_function(lambda values: working(**values), stored, metadata={"type": working})
    return stored_as(working, schema)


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


MESSAGE = stored_as(Message, read_by(_message))
MESSAGES, TEXTS = list_of(MESSAGE), list_of(TEXT)
