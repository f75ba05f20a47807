"""Checking a node tree against the shapes of `language`, reporting every problem once."""

import json
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from flows.language.report import Place, Range, Report
from flows.language.suggestions import nearest, same_word
from flows.language.wording import listed, quoted
from flows.language.yaml_format.checked import Checked
from flows.language.yaml_format.inside_text import replacing
from flows.language.yaml_format.json_fields import check_json
from flows.language.yaml_format.nodes import (
    Broken,
    Content,
    Entry,
    ListNode,
    MapNode,
    Node,
    Scalar,
    as_data,
    entries_of,
    is_absent,
    is_whole,
    resolved,
)
from flows.language.yaml_format.scalar_checks import check_scalar, chosen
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
    ScalarShape,
    Shape,
    Text,
    TextOr,
    Variants,
)
from flows.language.yaml_format.slips import in_quotes


def check(
    report: Report, root: Node, shape: Shape, *, is_old: bool = False, known: Mapping[int, Checked] | None = None
) -> Checked:
    """In a source that `is_old`, an open record ignores what it did not know in the first release.

    `known` has the items of lists that are checked already, by the ids of their nodes.
    """
    return _Checker(report, is_old, known or {}).check(root, shape, "A document")


class _Checker:
    def __init__(self, report: Report, is_old: bool, known: Mapping[int, Checked]) -> None:
        self.report = report
        self.is_old = is_old
        self.known = known
        # The records being checked, outermost first.
        self.records: list[Record] = []

    def check(self, node: Node, shape: Shape, label: str, key: Scalar | None = None) -> Checked:
        """`label` names the node at the start of a sentence."""
        content = resolved(node)
        if isinstance(content, Scalar) and content.is_null and not content.text:
            self.report.error("wrong-type", f"{label} is empty. Fill it in or remove it.", node)
            return Checked(node)
        # Most nodes are these, and `match` is slow to try classes.
        if isinstance(content, Scalar) and isinstance(shape, ScalarShape):
            return check_scalar(self.report, node, content, shape, label)
        match content, shape:
            case MapNode() as content, Record() | Variants():
                return self._record(node, content, shape, key)
            case ListNode() as content, ListOf():
                return self._list(node, content, shape, label, key)
            case Broken(), _:
                return Checked(node)
            case ListNode() as content, Boolean(ListOf() as only):
                return self._list(node, content, only, label, key)
            case _, TextOr() as either:
                return self._either(node, either, label, key)
            case content, ListOf() if _is_lone_item(content, shape):
                item = self.check(node, shape.item, label)
                data = item.data if shape.lone_item == "kept" else [item.data]
                return Checked(node, (item.value,), data, items=[item])
            case MapNode() as content, MapOf():
                return self._map(node, content, shape)
        self._report_wrong_type(node, shape, label)
        return Checked(node)

    def _entry(self, entry: Entry, shape: Shape) -> Checked:
        label = quoted(entry.key.text)
        if isinstance(shape, AnyJson):
            checked = check_json(self.report, entry.value, shape, label)
        else:
            checked = self.check(entry.value, shape, label, entry.key)
        checked.key = entry.key
        return checked

    def _list(self, node: Node, content: ListNode, shape: ListOf, label: str, key: Scalar | None) -> Checked:
        count = len(content.items)
        if count < shape.min_items:
            self.report.error("out-of-range", f"{label} is empty. Give it at least one item.", node)
        if shape.max_items and count > shape.max_items:
            message = f"{label} has {count:,} items. Bring it down to {shape.max_items} or fewer."
            self.report.error("out-of-range", message, key or node)
        label = f"An item of {label}"
        items = [self.known.get(id(item)) or self.check(item, shape.item, label) for item in content.items]
        return Checked(node, tuple(item.value for item in items), [item.data for item in items], items=items)

    def _map(self, node: Node, content: MapNode, shape: MapOf) -> Checked:
        fields = {}
        for name, entry in entries_of(content).items():
            check_scalar(self.report, entry.key, entry.key, shape.key, "A key")
            if not is_absent(entry.value):
                fields[name] = self._entry(entry, shape.value)
        values = {name: field.value for name, field in fields.items()}
        return Checked(node, values, {name: field.data for name, field in fields.items()}, fields)

    def _record(self, node: Node, content: MapNode, shape: Record | Variants, key: Scalar | None) -> Checked:
        entries = entries_of(content)
        record = shape if isinstance(shape, Record) else _variant(shape, entries.get("kind"))
        known = record.by_name
        if self.is_old and record.is_open:
            entries = {name: entry for name, entry in entries.items() if name in known and not known[name].is_new}
        self.records.append(record)
        fields, data = {}, {}
        for name, entry in entries.items():
            if name in known and not is_absent(entry.value):
                fields[name] = checked = self._entry(entry, known[name].shape)
                data[name] = checked.data
        self.records.pop()

        for entry in _strays(entries, record, shape):
            other_kinds = shape.by_kind.values() if isinstance(shape, Variants) else ()
            surroundings = Surroundings(self.records[-1] if self.records else None, other_kinds)
            if meant := report_unknown_field(self.report, entry.key, record, data, surroundings):
                fields.setdefault(meant, Checked(entry.value, key=entry.key))
            if record.is_open:
                data[entry.key.text] = as_data(entry.value)

        if not is_whole(content):
            # Any field may be in what could not be merged.
            fields = dict.fromkeys(known, Checked(node)) | fields
        for field in record.required:
            if field.name not in fields:
                self._report_missing(field, record, entries.get(field.name), key or _first_entry(content))
        values = record.defaults | {name: field.value for name, field in fields.items()}
        return Checked(node, values, data, fields)

    def _report_missing(self, field: Field, record: Record, empty: Entry | None, place: Place) -> None:
        what = listed(field.shape.values) + "." if isinstance(field.shape, Choice) else field.help
        what = what[0].lower() + what[1:]
        if empty:
            self.report.error("missing-field", f"`{field.name}` has no value. Fill it in: {what}", empty.key)
        else:
            self.report.missing(field.name, f"`{field.name}` is missing from {record.noun}. Add it: {what}", place)

    def _either(self, node: Node, shape: TextOr, label: str, key: Scalar | None) -> Checked:
        content = resolved(node)
        if not isinstance(content, ListNode):
            return self.check(node, shape.record if isinstance(content, MapNode) else shape.text, label, key)
        message = f"""{label} is text that holds JSON, so write the list in quotes, as in `'["a", "b"]'`."""
        is_inline = self.report.source.startswith("[", node.start)
        fix = self.report.fix("Write it as JSON", node, in_quotes(json.dumps(as_data(node), ensure_ascii=False)))
        self.report.error("unsupported", message, node, fix if is_inline else None)
        return Checked(node)

    def _report_wrong_type(self, node: Node, shape: Shape, label: str) -> None:
        content = resolved(node)
        if isinstance(content, Scalar):
            found, advice = quoted(content.text), ""
        else:
            found = "a list" if isinstance(content, ListNode) else "a map"
            advice = " If it is meant as text, put it in quotes." if isinstance(shape, Text | Name) else ""
        self.report.error("wrong-type", f"{label} must be {_described(shape)}, not {found}.{advice}", node)


def _is_lone_item(content: Content, shape: ListOf) -> bool:
    is_record = isinstance(content, MapNode) and isinstance(shape.item, Record)
    return shape.lone_item != "refused" and (isinstance(content, Scalar) or is_record)


def _variant(shape: Variants, kind: Entry | None) -> Record:
    if kind is None or is_absent(kind.value):
        name = shape.default_kind
    else:
        value = resolved(kind.value)
        name = chosen(value.text, shape.by_kind) if isinstance(value, Scalar) else None
    return shape.by_kind[name] if name else shape.common


def _strays(entries: dict[str, Entry], record: Record, shape: Record | Variants) -> list[Entry]:
    """The entries that the record has no field for. While the kind is in doubt, a field of any kind may be right."""
    if entries.keys() <= record.by_name.keys():
        return []
    known = set(record.by_name)
    if isinstance(shape, Variants) and record is shape.common:
        known.update(*(variant.by_name for variant in shape.by_kind.values()))
    ignored = record.ignored_prefixes
    return [entry for name, entry in entries.items() if name not in known and not name.startswith(ignored)]


def _first_entry(content: MapNode) -> Place:
    """A short place that stands for a map with no key of its own, such as a step."""
    if not content.entries:
        return content
    first = content.entries[0]
    return Range(first.key.start, first.value.end) if isinstance(first.value, Scalar) else first.key


def _described(shape: Shape) -> str:
    match shape:
        case Number():
            return "a number"
        case Boolean(only):
            return "`true`, `false` or a list" if only else "`true` or `false`"
        case Choice(values):
            return listed(values)
        case ListOf():
            return "a list, in `[ ]` or with `- ` before each item"
        case MapOf() | Record(fields=()):
            return "a map of `name: value`"
        case Record(fields=fields) | Variants(Record(fields=fields)):
            return f"a map with fields such as {listed((field.name for field in fields[:3]), 'and')}"
    return "text"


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

    # Flows of the first release may hold a word that is near a newer field.
    is_slip = misspelt is not None and not record.by_name[misspelt].is_new
    is_error = is_slip or not record.is_open or _is_a_known_field_astray(name, record, surroundings)
    # Another tool's word is not a typo, so `if` is not `id`. It stands for a field only while that is missing: `name`
    # beside an `id` is something else.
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
    """Whether it is indented too far, or has no space after its colon. Ignoring a `needs` would drop an approval."""
    word = name.partition(":")[0]
    # Other tools call `env` so, and flows were saved with that word before a step had a field of that name.
    is_the_parents = surroundings.parent is not None and word in surroundings.parent.by_name and word != "environment"
    return word in record.by_name or is_the_parents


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
