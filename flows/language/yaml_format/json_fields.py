"""Fields that hold any JSON. It is written as YAML maps and lists, or as one text that holds the JSON."""

import json
import re
from collections.abc import Iterator
from decimal import Decimal
from itertools import groupby
from typing import Any

from flows.language.expressions.functions import IN_JSON_STRING
from flows.language.expressions.tree import Call, Expression, Json, Template
from flows.language.json_values import JsonError, read_json, with_quoting
from flows.language.report import Report
from flows.language.yaml_format.checked import Checked
from flows.language.yaml_format.nodes import Broken, ListNode, MapNode, Node, Scalar, entries_of, resolved
from flows.language.yaml_format.scalar_checks import check_scalar
from flows.language.yaml_format.shapes import AnyJson

_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?(?:[eE][-+]?[0-9]{1,3})?")
_BOOLEAN = re.compile(r"true|True|TRUE|false|False|FALSE")
_ENDS_A_VALUE = re.compile(r'"(?!\s*:)')

_Part = str | Expression


class JsonObject(dict[str, Any]):
    """A field's data, in which a null is a value and not an absent field."""


def check_json(report: Report, node: Node, shape: AnyJson, label: str) -> Checked:
    """The result's value is for `json_template`. Its data means the same even once a browser has parsed it."""
    if isinstance(scalar := resolved(node), Scalar):
        return _check_text(report, check_scalar(report, node, scalar, shape.text, label), label)
    checked = _check_member(report, node, shape, label)
    if any(each.unreadable for each in checked.walk()):
        return Checked(node)
    if isinstance(checked.data, dict) and all(_survives_a_float(each.value) for each in checked.walk()):
        checked.data = JsonObject(checked.data)
    else:
        checked.data = json_template(checked.value).source
    return checked


def _check_text(report: Report, checked: Checked, label: str) -> Checked:
    if checked.unreadable:
        return checked
    try:
        read_json("".join(each if isinstance(each, str) else "null" for each in _as_template(checked.value).parts))
    except JsonError as error:
        report.error("wrong-type", f"{label} is a map, a list, or text that holds JSON. {error}", checked.node)
        checked.value = None
    return checked


def _check_member(report: Report, node: Node, shape: AnyJson, label: str) -> Checked:
    match resolved(node):
        case MapNode() as content:
            fields = {key: _check_member(report, each.value, shape, label) for key, each in entries_of(content).items()}
            values = {key: field.value for key, field in fields.items()}
            return Checked(node, values, {key: field.data for key, field in fields.items()}, fields)
        case ListNode() as content:
            items = [_check_member(report, item, shape, label) for item in content.items]
            return Checked(node, [item.value for item in items], [item.data for item in items], items=items)
        case Scalar(is_null=True):
            return Checked(node, Json("null"))
        case Scalar(text=text, style="") if text in ("null", "~"):
            return Checked(node, Json("null"))
        case Scalar(text=text, style="") if _NUMBER.fullmatch(text) or _BOOLEAN.fullmatch(text):
            spelt = text.lower() if text.isalpha() else text
            return Checked(node, Json(spelt), read_json(spelt))
        case Scalar() as scalar:
            return check_scalar(report, node, scalar, shape.text, f"A text in {label}")
        case Broken():
            return Checked(node)


def _survives_a_float(value: object) -> bool:
    is_number = isinstance(value, Json) and _NUMBER.fullmatch(value)
    return not is_number or Decimal(repr(float(str(value)))) == Decimal(str(value))


def json_template(value: Any) -> Template:
    """A template that gives the field's JSON. A string that is exactly one expression keeps that value's type."""
    if isinstance(value, Template | str):
        return Template(_as_template(value).source, _merged(_text_parts(_as_template(value))))
    return Template(_source(value), _merged(_tree_parts(value)))


def json_text(value: Any) -> str:
    """The JSON of a field that holds no expressions."""
    return json_template(value).source


def _as_template(text: Template | str) -> Template:
    return Template.literal(text) if isinstance(text, str) else text


def _text_parts(template: Template) -> Iterator[_Part]:
    parts = ["", *template.parts, ""]
    for place, (part, is_quoted) in enumerate(with_quoting(template), 1):
        before, after = parts[place - 1], parts[place + 1]
        if isinstance(part, str):
            continue
        is_alone = (
            isinstance(before, str) and _opens_string(before) and isinstance(after, str) and _ENDS_A_VALUE.match(after)
        )
        if is_quoted and is_alone:
            parts[place - 1], parts[place + 1], is_quoted = str(before)[:-1], str(after)[1:], False
        parts[place] = Call(IN_JSON_STRING if is_quoted else "toJSON", (part,))
    yield from parts


def _opens_string(text: str) -> bool:
    return text.endswith('"') and not text.endswith('\\"')


def _tree_parts(value: Any) -> Iterator[_Part]:
    match value:
        case dict() | list():
            brackets = "{}" if isinstance(value, dict) else "[]"
            members = value.items() if isinstance(value, dict) else enumerate(value)
            yield brackets[0]
            for place, (key, member) in enumerate(members):
                yield (", " if place else "") + (f"{_string(key)}: " if isinstance(key, str) else "")
                yield from _tree_parts(member)
            yield brackets[1]
        case Json():
            yield str(value)
        case Template(parts=[only]) if not isinstance(only, str):
            yield Call("toJSON", (only,))
        case _:
            parts = _as_template(value).parts
            yield from (
                '"',
                *(_string(p)[1:-1] if isinstance(p, str) else Call(IN_JSON_STRING, (p,)) for p in parts),
                '"',
            )


def _source(value: Any) -> str:
    match value:
        case dict():
            return "{" + ", ".join(f"{_string(key)}: {_source(member)}" for key, member in value.items()) + "}"
        case list():
            return "[" + ", ".join(map(_source, value)) + "]"
    return str(value) if isinstance(value, Json) else _string(_as_template(value).source)


def _string(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def _merged(parts: Iterator[_Part]) -> tuple[_Part, ...]:
    merged: list[_Part] = []
    for is_text, run in groupby(filter(None, parts), lambda part: isinstance(part, str)):
        alike = list(run)
        merged += ["".join(map(str, alike))] if is_text else alike
    return tuple(merged)
