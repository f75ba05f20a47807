"""Checking parsed TOML against the language, and giving each value its position in the file."""

from collections.abc import Collection
from typing import Any, NamedTuple

from flows.language.report import FILE_START, Range, Report
from flows.language.suggestions import nearest
from flows.language.text import is_storable
from flows.language.toml_format.language import (
    FLOW,
    GUARDING_FIELDS,
    Count,
    Field,
    ListOf,
    MapOf,
    Name,
    Record,
    Shape,
    Text,
)
from flows.language.toml_format.syntax import KeyPath, Places, parse, places_of, tokens_within_limits
from flows.language.toml_format.values import Value
from flows.language.wording import quoted

_MAX_LISTED = 20


def check_file(report: Report) -> tuple[Value, list[str]] | None:
    """Return the file's root value, and any reasons not to start the flow. None if it is not TOML."""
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
    """Suggest a list for a lone word that stands where a list belongs."""
    return [data] if isinstance(shape, ListOf) and isinstance(data, str) and data.split() == [data] else None


def _subject(path: KeyPath) -> str:
    if not path:
        return "The flow"
    return f"An item of {quoted(_dotted(path[:-1]))}" if isinstance(path[-1], int) else quoted(_dotted(path))


def _dotted(path: KeyPath) -> str:
    return ".".join(map(str, path))


class UnknownField(NamedTuple):
    # The dotted name of the table that holds the field.
    table: str
    name: str
    data: object
    key: Range
    known: Collection[str]


def report_unknown_fields(report: Report, fields: list[UnknownField]) -> list[str]:
    """Warn once of all unknown fields. Return a reason not to start for each that looks like a guarding field."""
    if not fields:
        return []
    fields = sorted(fields, key=lambda field: field.key)
    slips = [(field, meant) for field in fields if (meant := _guard_meant(field))][:_MAX_LISTED]
    described = [_described(report, field) for field in fields[:_MAX_LISTED]]
    if len(fields) > _MAX_LISTED:
        described.append(f"{len(fields) - _MAX_LISTED:,} more")
    sentences = [f"Unknown fields are ignored: {', '.join(described)}."]
    if slips:
        sentences += ["The flow will not start as it is.", *(_explained(*slip) for slip in slips)]
    report.warning("unknown-field", " ".join(sentences), slips[0][0].key if slips else fields[0].key)
    return [f"{report.file}, line {report.line_number(slip[0].key.start)}: {_explained(*slip)}" for slip in slips]


def _guard_meant(field: UnknownField) -> str | None:
    # `id` is one key away from `if`, but a word in its own right.
    if field.name == "id" and not isinstance(field.data, dict):
        return None
    return nearest(field.name, GUARDING_FIELDS)


def _described(report: Report, field: UnknownField) -> str:
    guess = None if nearest(field.name, GUARDING_FIELDS) else nearest(field.name, field.known)
    hint = f"; did you mean `{guess}`?" if guess else ""
    return f"{_full_name(field)} (line {report.line_number(field.key.start)}{hint})"


def _explained(field: UnknownField, meant: str) -> str:
    if meant in field.known:
        return f"{_full_name(field)} looks like `{meant}`. Write that, or remove it."
    return f"{_full_name(field)} looks like a node's `{meant}`. Move it to just below that node's header."


def _full_name(field: UnknownField) -> str:
    return quoted(f"{field.table}.{field.name}" if field.table else field.name)
