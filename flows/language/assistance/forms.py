"""The language as JSON data, from which the console makes its forms, with a label and a summary for each field."""

import json
from typing import Any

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

_UNIT_HINTS = {"seconds": "duration", "bytes": "bytes", None: None}

TEXT_TYPES = {"literal": "text", "template": "template", "condition": "expression"}


def describe_kinds(shape: Variants) -> list[dict[str, Any]]:
    return [
        {"kind": kind, "label": label_of(kind), "help": record.help, "fields": _fields(record, shape.common)}
        for kind, record in shape.by_kind.items()
    ]


def _fields(record: Record, common: Record | None = None) -> list[dict[str, Any]]:
    offered = (field for field in record.fields if field.name not in record.without_effect)
    return [_field(field) | {"common": bool(common and field.name in common.by_name)} for field in offered]


def _field(field: Field) -> dict[str, Any]:
    return {
        "name": field.name,
        "label": field.label or label_of(field.name, field.shape),
        "help": field.help,
        "required": field.required,
        "default": field.default,
        "shape": _shape(field.shape),
    }


def _shape(shape: Shape) -> dict[str, Any]:
    match shape:
        case Text():
            return {"type": TEXT_TYPES[shape.syntax], "hint": shape.hint, "max_bytes": shape.max_bytes}
        case Name():
            return {"type": "name", "hint": shape.hint, "pattern": shape.whole_pattern, "rule": shape.rule}
        case Number():
            limits = {"minimum": shape.minimum, "maximum": shape.maximum, "whole": shape.whole}
            return {"type": "number", "hint": _UNIT_HINTS[shape.unit], **limits}
        case Boolean(only):
            return {"type": "boolean", "only": only and _holder(only)}
        case Choice():
            return {"type": "choice", "choices": shape.values}
    return {"type": "json", "text": _shape(shape.text)} if isinstance(shape, AnyJson) else _holder(shape)


def _holder(shape: ListOf | MapOf | Record | TextOr | Variants) -> dict[str, Any]:
    match shape:
        case ListOf():
            counts = {"min_items": shape.min_items, "max_items": shape.max_items}
            return {"type": "list", "item": _shape(shape.item), "lone_item": shape.lone_item != "refused", **counts}
        case MapOf():
            return {"type": "map", "hint": shape.hint, "key": _shape(shape.key), "value": _shape(shape.value)}
        case Record():
            return {"type": "record", "fields": _fields(shape)}
        case TextOr():
            return {
                "type": "either",
                "text": _shape(shape.text),
                "fields": _fields(shape.record),
                "labels": shape.labels,
            }
        case Variants():
            return {"type": "step"}


def label_of(name: str, shape: Shape | None = None) -> str:
    """`timeout_seconds` is "Timeout", since a form shows the unit by itself."""
    if isinstance(shape, Number) and shape.unit:
        name = name.removesuffix(f"_{shape.unit}")
    return name.replace("_", " ").capitalize()


def summary_of(field: Field) -> str:
    default = field.default if isinstance(field.default, str) else json.dumps(field.default)
    notes = ["required"] if field.required else [] if field.default is None else [f"default {default}"]
    return ", ".join([_in_words(field.shape), *notes])


def _in_words(shape: Shape) -> str:
    match shape:
        case Text(syntax=syntax):
            return TEXT_TYPES[syntax]
        case Name():
            return "name"
        case Number(minimum, maximum, unit=unit):
            return f"{minimum:,} to {maximum:,} {unit or ''}".rstrip()
        case Boolean(only):
            return "true, false or list" if only else "true or false"
        case Choice(values):
            return " | ".join(values)
        case ListOf():
            return "list"
        case TextOr(text):
            return f"{_in_words(text)} or map"
    return "JSON" if isinstance(shape, AnyJson) else "map"
