"""The language as a JSON Schema, for editors that complete and check YAML by one.

It says what a schema can: rules between fields, and expressions, are left to the reader.
"""

from typing import Any

from flows.language.yaml_format.language import DOCUMENT
from flows.language.yaml_format.shapes import (
    AnyJson,
    Boolean,
    Choice,
    Field,
    ListOf,
    MapOf,
    Name,
    Number,
    Record,
    Shape,
    Text,
    TextOr,
    Variants,
)

Schema = dict[str, Any]

# Where a field is text, `8080` and `true` are text too, though the schema's validator has retyped them by then.
_TEXT = ["string", "number", "boolean"]


def json_schema() -> Schema:
    return {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "Sayso flow or agent",
        "description": "One document of a Sayso YAML or JSON file.",
        **_schema(DOCUMENT),
    }


def _schema(shape: Shape) -> Schema:
    match shape:
        case Text(name=Name() as name):
            return _schema(name)
        case Text():
            # Characters are all that a schema can count, and none takes less than a byte.
            return {"type": _TEXT} | ({"maxLength": shape.max_bytes} if shape.max_bytes else {})
        case Name():
            return {"type": _TEXT, "pattern": shape.whole_pattern, "patternErrorMessage": shape.rule}
        case Number():
            return {"type": "integer" if shape.whole else "number", "minimum": shape.minimum, "maximum": shape.maximum}
        case Boolean(only):
            return {"anyOf": [{"type": "boolean"}, _list(only)]} if only else {"type": "boolean"}
        case Choice():
            return {"enum": list(shape.values)}
    return {} if isinstance(shape, AnyJson) else _holder(shape)


def _holder(shape: ListOf | MapOf | Record | TextOr | Variants) -> Schema:
    match shape:
        case ListOf():
            return _list(shape)
        case MapOf():
            values = _or_null(_schema(shape.value))
            return {"type": "object", "propertyNames": _schema(shape.key), "additionalProperties": values}
        case Record():
            return _record(shape)
        case TextOr():
            return {"anyOf": [_schema(shape.text), _record(shape.record)]}
        case Variants():
            return _variants(shape)


def _list(shape: ListOf) -> Schema:
    item = _schema(shape.item)
    counts = {"minItems": shape.min_items, "maxItems": shape.max_items}
    whole = {"type": "array", "items": item} | {name: count for name, count in counts.items() if count}
    return whole if shape.lone_item == "refused" else {"anyOf": [whole, item]}


def _record(record: Record) -> Schema:
    schema = _fields(record)
    if record.ignored_prefixes:
        schema["patternProperties"] = {"^" + prefix.replace("$", r"\$"): {} for prefix in record.ignored_prefixes}
    return schema | {"additionalProperties": record.is_open}


def _variants(shape: Variants) -> Schema:
    def is_kind(kind: str) -> Schema:
        return {"properties": {"kind": {"const": kind}}, "required": [] if kind == shape.default_kind else ["kind"]}

    cases = [{"if": is_kind(kind), "then": _record(record)} for kind, record in shape.by_kind.items()]
    return _fields(shape.common) | {"allOf": cases}


def _fields(record: Record) -> Schema:
    return {
        "type": "object",
        "properties": {field.name: _field(field) for field in record.fields},
        "required": [field.name for field in record.fields if field.required],
    }


def _field(field: Field) -> Schema:
    schema = _schema(field.shape)
    default = list(field.default) if isinstance(field.default, tuple) else field.default
    return {
        "description": field.help,
        **({} if default is None else {"default": default}),
        **(schema if field.required else _or_null(schema)),
    }


def _or_null(schema: Schema) -> Schema:
    """A key with nothing after it is an absent field."""
    match schema:
        case {"type": list(types)}:
            return schema | {"type": [*types, "null"]}
        case {"type": only}:
            return schema | {"type": [only, "null"]}
    return {"anyOf": [*schema.get("anyOf", [schema]), {"type": "null"}]}
