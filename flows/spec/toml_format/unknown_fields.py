"""The one warning that a file gets for all its unknown fields."""

from collections.abc import Collection
from typing import NamedTuple

from flows.spec.report import Range, Report
from flows.spec.suggestions import nearest
from flows.spec.toml_format.language import GUARDING_FIELDS
from flows.spec.wording import quoted

_MAX_LISTED = 20


class UnknownField(NamedTuple):
    # The dotted name of the table that holds it.
    table: str
    name: str
    data: object
    key: Range
    known: Collection[str]


def report_unknown_fields(report: Report, fields: list[UnknownField]) -> list[str]:
    """Gives a reason not to start for each that looks like a guarding field."""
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
