"""Working out what a field that a record does not have was meant to be."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from flows.spec.report import Report
from flows.spec.suggestions import nearest, same_word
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
    synonym, misspelt = _our_word(name, record), nearest(name, record.by_name)
    if name in record.unsupported:
        report.error("unsupported", record.unsupported[name], key)
        return synonym

    is_error = bool(misspelt) or not record.is_open or _is_a_known_field_astray(name, record, surroundings)
    # Another tool's word is no slip of the hand, so `if` is not `id`. It stands for a field only while that is
    # missing: `name` beside an `id` is something else.
    is_foreign = synonym or same_word(name, record.advice)
    guess = (synonym if synonym not in stated else None) if is_foreign else misspelt
    meant, advice = (guess, f"Did you mean `{guess}`?") if guess else _find_its_place(name, record, surroundings)
    effect = "" if is_error else ", and is ignored"
    message = f"{quoted(name)} is not {record.member} of {record.noun}{effect}. {advice}"
    fix = replacing(report, key, 0, len(name), guess) if guess and guess not in stated and name.strip() else None
    report.add("error" if is_error else "warning", "unknown-field", message, key, fix)
    return meant if is_error else None


def _our_word(name: str, record: Record) -> str | None:
    return next((field.name for field in record.fields if same_word(name, field.mistaken_for)), None)


def _is_a_known_field_astray(name: str, record: Record, surroundings: Surroundings) -> bool:
    """Indented too far, or typed with no space after its colon. To ignore a `needs` would drop an approval."""
    return name.partition(":")[0] in {*record.by_name, *(surroundings.parent.by_name if surroundings.parent else ())}


def _find_its_place(name: str, record: Record, surroundings: Surroundings) -> tuple[str | None, str]:
    before_colon, colon, _ = name.partition(":")
    if colon and before_colon in record.by_name:
        return before_colon, "Put a space after the colon."
    inner = {field.name: field.shape for field in record.fields if isinstance(field.shape, Record)}
    if place := next((place for place, shape in inner.items() if name in shape.by_name), None):
        return place, f"It belongs under `{place}`."
    if surroundings.parent and name in surroundings.parent.by_name:
        return None, f"It belongs further out, to {surroundings.parent.noun}."
    if word := same_word(name, record.advice):
        return None, record.advice[word]
    for place, shape in inner.items():
        if ours := _our_word(name, shape):
            return place, f"Write `{ours}` under `{place}`."
    if surroundings.parent and (ours := _our_word(name, surroundings.parent)):
        return None, f"Write `{ours}` further out, in {surroundings.parent.noun}."
    if owners := [other.noun for other in surroundings.other_kinds if name in other.by_name]:
        return None, f"It belongs to {' or '.join(owners)}."
    if not record.fields:
        return None, "It has none."
    return None, f"The {record.member.partition(' ')[2]}s are {listed(record.by_name, 'and')}."
