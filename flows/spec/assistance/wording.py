"""Fields and shapes in a few words."""

import json

from flows.spec.yaml_format.shapes import Boolean, Choice, Field, ListOf, Name, Number, Shape, Text, TextOr

TEXT_TYPES = {"literal": "text", "template": "template", "condition": "expression"}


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
    return "map"
