"""Completion and hover help. Hovering over a word shows what completion would say of it."""

import re
from dataclasses import dataclass
from typing import Literal, NamedTuple

from flows.language.assistance.choices import innermost, keys_at, values_at
from flows.language.assistance.cursor import Cursor, find_cursor
from flows.language.assistance.scope import FUNCTION_OFFERS, names_in_scope
from flows.language.assistance.spot import Facts, Offer, Spot
from flows.language.diagnostics import Span
from flows.language.documents import Kind
from flows.language.editing.data import Steps
from flows.language.editing.draft import Draft
from flows.language.expressions.parser import stretches_of, tokens_in
from flows.language.report import Range, Report
from flows.language.yaml_format.paths import Path, document_shape, items_at, lone_shape
from flows.language.yaml_format.shapes import ListOf, MapOf, Record, Shape, Text, Variants

Role = Literal["key", "value", "expression"]

_WORDS: dict[Role, re.Pattern[str]] = {
    "key": re.compile(r"[\w-]*"),
    "value": re.compile(r"[\w.:@+/-]*"),
    "expression": re.compile(r"[\w.-]*"),
}
# What stands before a word that may be the first key of a new map.
_ROOM_FOR_A_KEY = re.compile(r"[ -]*")
_COLON = re.compile(r"""["']?[ \t]*:""")


@dataclass(frozen=True, slots=True)
class Completion:
    offer: Offer
    # The text that replaces the span.
    text: str


@dataclass(frozen=True, slots=True)
class Completions:
    # The word at the cursor, which may be empty.
    span: Span
    items: tuple[Completion, ...] = ()


@dataclass(frozen=True, slots=True)
class Hover:
    span: Span
    offer: Offer


@dataclass(frozen=True, slots=True)
class FieldOffers:
    """What a form offers for one field."""

    keys: tuple[Offer, ...]
    values: tuple[Offer, ...]
    names: tuple[Offer, ...]


class _Word(NamedTuple):
    place: Range
    role: Role
    spot: Spot
    cursor: Cursor

    def offers(self) -> list[Offer]:
        match self.role:
            case "key":
                return list(keys_at(self.spot))
            case "value":
                return list(values_at(self.spot))
            case "expression":
                return [*names_in_scope(self.spot), *FUNCTION_OFFERS]


def complete(source: str, kind: Kind, line: int, column: int, facts: Facts) -> Completions:
    """Offer everything that fits the position, whatever has been typed of the word."""
    report = Report(source)
    offset = report.offset(line, column)
    word = _word_at(report, kind, offset, facts)
    if word is None:
        return Completions(report.span(Range(offset, offset)))
    present, form = _present(word), _form(source, word)
    offers = (offer for offer in word.offers() if offer.label not in present)
    return Completions(report.span(word.place), tuple(Completion(offer, form.format(offer.label)) for offer in offers))


def hover(source: str, kind: Kind, line: int, column: int, facts: Facts) -> Hover | None:
    report = Report(source)
    word = _word_at(report, kind, report.offset(line, column), facts)
    if word is None:
        return None
    typed = source[word.place.start : word.place.end]
    offer = next((offer for offer in word.offers() if offer.label == typed), None)
    return Hover(report.span(word.place), offer) if offer else None


def offers_for_field(draft: Draft, step_id: str | None, path: Path, facts: Facts) -> FieldOffers:
    """Return a form's offers for a field, which need not be set. Raises EditError if there is no such step."""
    start = () if step_id is None else Steps(draft.data).path_of(step_id)
    spot = Spot(draft.data, draft.shape, (*start, *path), facts)
    held = innermost(spot.shape)
    names = names_in_scope(spot) if isinstance(held, Text) and held.syntax != "literal" else ()
    return FieldOffers(tuple(keys_at(spot)), tuple(values_at(spot)), tuple(names))


def _word_at(report: Report, kind: Kind, offset: int, facts: Facts) -> _Word | None:
    cursor = find_cursor(report.source, offset)
    if cursor is None:
        return None
    spot = Spot(cursor.document, document_shape(kind), cursor.path, facts)
    line = report.line_at(offset)
    role = _role(spot.shape, cursor, report.source[line.start : offset])
    if role is None:
        return None
    # An escape makes the text differ from its source, so the word reaches only as far as it does in both.
    before, after = report.source[line.start : offset][::-1], report.source[offset : line.end]
    lengths = [_word_length(role, *texts) for texts in ((before, cursor.before[::-1]), (after, cursor.after))]
    return _Word(Range(offset - lengths[0], offset + lengths[1]), role, spot, cursor)


def _word_length(role: Role, *texts: str) -> int:
    return min(len(found[0]) if (found := _WORDS[role].match(text)) else 0 for text in texts)


def _role(shape: Shape | None, cursor: Cursor, line_before: str) -> Role | None:
    if cursor.holder:
        return "key"
    if isinstance(shape, Record | Variants | MapOf):
        return "key" if _ROOM_FOR_A_KEY.fullmatch(line_before.removesuffix(cursor.before)) else None
    held = lone_shape(shape)
    if isinstance(held, Text) and held.syntax != "literal":
        if _expects_a_name(cursor.before, held):
            return "expression"
        # Of the templates, only these are usually a name.
        if held.hint not in ("environment", "approver"):
            return None
    return "value" if _WORDS["value"].fullmatch(cursor.before) else None


def _expects_a_name(before: str, shape: Text) -> bool:
    """Whether the text ends in an expression that is still open, outside any quotes."""
    for stretch in stretches_of(before, is_condition=shape.syntax == "condition"):
        if stretch.is_expression and stretch.end == len(before):
            return not any(token.text in ("'", '"', "}}") for token in tokens_in(before, stretch))
    return False


def _present(word: _Word) -> list[object]:
    """Return the other keys of the cursor's map, or the other items of its list."""
    if word.cursor.holder:
        return [entry.key.text for entry in word.cursor.holder.entries]
    return items_at(word.spot.document, word.spot.path[:-1]) if word.role == "value" else []


def _form(source: str, word: _Word) -> str:
    """Return the pattern in which an offer is inserted, with `{}` for its label."""
    if word.cursor.is_quoted:
        return "{}"
    if word.role == "key":
        return "{}" if _COLON.match(source, word.place.end) else "{}: "
    shape = word.spot.shape
    return "[{}]" if word.role == "value" and isinstance(shape, ListOf) and shape.lone_item == "refused" else "{}"
