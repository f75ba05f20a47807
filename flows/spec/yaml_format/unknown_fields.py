"""Working out what a field that a record does not have was meant to be."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from flows.spec.report import Report
from flows.spec.suggestions import nearest
from flows.spec.wording import listed, quoted
from flows.spec.yaml_format.inside_text import replacing
from flows.spec.yaml_format.nodes import Scalar
from flows.spec.yaml_format.shapes import Record


class Surroundings(NamedTuple):
    """The other records that a stray field may belong to."""

    parent: Record | None
    other_kinds: Iterable[Record]


def report_unknown_field(
    report: Report, key: Scalar, record: Record, stated: Collection[str], surroundings: Surroundings
) -> str | None:
    """Report the key. If it is an error and stands for one of the record's own fields, return that field's name."""
    name = key.text
    synonym = next((field.name for field in record.fields if name in field.mistaken_for), None)
    if name in record.unsupported:
        report.error("unsupported", record.unsupported[name], key)
        return synonym

    misspelt = nearest(name, record.by_name)
    is_error = bool(misspelt) or not record.is_open or _is_a_known_field_astray(name, record, surroundings)
    # A synonym counts only while the real field is missing: `name` beside an `id` is something else.
    guess = misspelt or (synonym if synonym not in stated else None)
    meant, advice = (guess, f"Did you mean `{guess}`?") if guess else _find_its_place(name, record, surroundings)
    effect = "" if is_error else ", and is ignored"
    message = f"{quoted(name)} is not {record.member} of {record.noun}{effect}. {advice}"
    fix = replacing(report, key, 0, len(name), guess) if guess and guess not in stated and name.strip() else None
    report.add("error" if is_error else "warning", "unknown-field", message, key, fix)
    return meant if is_error else None


def _is_a_known_field_astray(name: str, record: Record, surroundings: Surroundings) -> bool:
    """Indented too far, or typed with no space after its colon. To ignore a `needs` would drop an approval."""
    return name.partition(":")[0] in {*record.by_name, *(surroundings.parent.by_name if surroundings.parent else ())}


def _find_its_place(name: str, record: Record, surroundings: Surroundings) -> tuple[str | None, str]:
    before_colon, colon, _ = name.partition(":")
    if colon and before_colon in record.by_name:
        return before_colon, "Put a space after the colon."
    for field in record.fields:
        if isinstance(field.shape, Record) and name in field.shape.by_name:
            return field.name, f"It belongs under `{field.name}`."
    if surroundings.parent and name in surroundings.parent.by_name:
        return None, f"It belongs further out, to {surroundings.parent.noun}."
    if owners := [other.noun for other in surroundings.other_kinds if name in other.by_name]:
        return None, f"It belongs to {' or '.join(owners)}."
    if not record.fields:
        return None, "It has none."
    return None, f"The {record.member.partition(' ')[2]}s are {listed(record.by_name, 'and')}."
