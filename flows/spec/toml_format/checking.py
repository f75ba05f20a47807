"""Checking parsed TOML against the language, which gives its values their places."""

from typing import Any

from flows.spec.report import FILE_START, Report
from flows.spec.storable import is_storable
from flows.spec.toml_format.language import FLOW
from flows.spec.toml_format.places import KeyPath, Places, places_of
from flows.spec.toml_format.shapes import Count, Field, ListOf, MapOf, Name, Record, Shape, Text
from flows.spec.toml_format.syntax import parse
from flows.spec.toml_format.tokens import tokens_within_limits
from flows.spec.toml_format.unknown_fields import UnknownField, report_unknown_fields
from flows.spec.toml_format.values import Value
from flows.spec.wording import quoted


def check_file(report: Report) -> tuple[Value, list[str]] | None:
    """The file's root, and its reasons not to start. None if it is not TOML."""
    tokens = tokens_within_limits(report)
    data = parse(report)
    if data is None:
        return None
    checker = _Checker(report, places_of(tokens))
    root = checker.check((), data, FLOW, example="")
    return root, report_unknown_fields(report, checker.unknown)


class _Checker:
    def __init__(self, report: Report, places: dict[KeyPath, Places]) -> None:
        self._report = report
        self._places = places | {(): Places(FILE_START, FILE_START)}
        self.unknown: list[UnknownField] = []

    def check(self, path: KeyPath, data: Any, shape: Shape, example: str) -> Value:
        value = Value(self._report, str(path[-1]) if path else "", *self._places_of(path))
        if not _has_type(data, shape):
            message = f"{_subject(path)} must be {shape.noun}, as in `{example}`."
            value.error("wrong-type", message, _mended(data, shape))
        elif isinstance(shape, Text | ListOf | MapOf) and not (data or shape.may_be_empty):
            value.error("missing-field", f"{_subject(path)} is empty. Fill it in, as in `{example}`.")
        elif isinstance(shape, Record):
            value.fields = self._record(path, data, shape)
            value.data = {name: entry.data for name, entry in value.fields.items()}
        elif isinstance(shape, MapOf):
            value.fields = self._map(path, data, shape, example)
            # With a name refused, it is not known what the table was meant to hold.
            if len(value.fields) == len(data):
                value.data = {name: entry.data for name, entry in value.fields.items()}
        elif isinstance(shape, ListOf):
            value.items = [self.check((*path, index), item, shape.item, example) for index, item in enumerate(data)]
            value.data = [item.data for item in value.items]
        elif _is_allowed(value, path, data, shape):
            value.data = data
        return value

    def _map(self, path: KeyPath, data: dict[str, Any], shape: MapOf, example: str) -> dict[str, Value]:
        entries = {}
        for key, stated in data.items():
            entry = self.check((*path, key), stated, shape.entry, example)
            if shape.key.pattern.fullmatch(key):
                entries[key] = entry
            else:
                entry.key_error("bad-name", f"{quoted(key)} is not a valid name. {shape.key.advice}")
        return entries

    def _record(self, path: KeyPath, data: dict[str, Any], shape: Record) -> dict[str, Value]:
        known = {name: field for name, field in shape.fields.items() if _applies(field, data)}
        for name, field in known.items():
            if field.required and name not in data:
                message = f"{_subject(path)} has no `{name}`. Add it, as in `{field.example}`."
                self._report.missing(name, message, self._places_of(path).key)
        self.unknown += (
            UnknownField(_dotted(path), name, entry, self._places_of((*path, name)).key, known)
            for name, entry in data.items()
            if name not in known
        )
        return {
            name: self.check((*path, name), entry, known[name].shape, known[name].example)
            for name, entry in data.items()
            if name in known
        }

    def _places_of(self, path: KeyPath) -> Places:
        return self._places.get(path) or self._places_of(path[:-1])


def _has_type(data: object, shape: Shape) -> bool:
    # Not `isinstance`, for which `true` is a number.
    return type(data) is shape.data_type


def _applies(field: Field, record: dict[str, Any]) -> bool:
    uses = record.get("uses")
    return field.only_with is None or (isinstance(uses, dict) and field.only_with in uses)


def _is_allowed(value: Value, path: KeyPath, data: Any, shape: Shape) -> bool:
    match shape:
        case Text() if not is_storable(data):
            value.error("bad-character", "Text cannot hold a NUL. Remove the `\\u0000`.")
        case Text(choices) if choices and data not in choices:
            value.unknown("bad-choice", f"{_subject(path)} cannot be {quoted(data)}.", data, choices)
        case Name(pattern, advice) if not pattern.fullmatch(data):
            value.error("bad-name", f"{quoted(data)} is not a valid name. {advice}")
        case Count(least, most) if not least <= data <= most:
            value.error("out-of-range", f"{_subject(path)} is out of range. Choose from {least} to {most:,}.")
        case _:
            return True
    return False


def _mended(data: Any, shape: Shape) -> list[str] | None:
    """A lone word, where a list belongs."""
    return [data] if isinstance(shape, ListOf) and isinstance(data, str) and data.split() == [data] else None


def _subject(path: KeyPath) -> str:
    if not path:
        return "The flow"
    return f"An item of {quoted(_dotted(path[:-1]))}" if isinstance(path[-1], int) else quoted(_dotted(path))


def _dotted(path: KeyPath) -> str:
    return ".".join(map(str, path))
