"""What the editor's forms need from a document: the field that each diagnostic is about, and the values as typed."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import takewhile
from typing import Any, NamedTuple

from flows.language.diagnostics import Diagnostic
from flows.language.editing.draft import Draft
from flows.language.report import Range, Report
from flows.language.yaml_format.json_fields import JsonObject
from flows.language.yaml_format.nodes import Alias, ListNode, MapNode, Node, entries_of
from flows.language.yaml_format.paths import Path, record_of, shape_at, split_at_step, value_at


class Subject(NamedTuple):
    # The path starts at the step or, with none, at the document.
    step: str | None
    # None for a diagnostic that is about no field of this document.
    path: Path | None


def subjects_of(draft: Draft, diagnostics: Sequence[Diagnostic]) -> list[Subject]:
    """Find each diagnostic's step and field. A text that aliases repeat counts as the first field that uses it."""
    if not diagnostics or draft.root is None or not isinstance(draft.root.node, MapNode):
        return [Subject(None, None)] * len(diagnostics)
    root, report = draft.root.node, Report(draft.source)
    paths: dict[Range, Path] = {}
    _add_places(paths, root, (), draft.shape.common.ignored_prefixes)
    # Of the places that start together, the widest comes first.
    places = sorted(paths, key=lambda place: (place.start, -place.end))

    def subject(diagnostic: Diagnostic) -> Subject:
        span = diagnostic.span
        marked = Range(report.offset(span.line, span.column), report.offset(span.end_line, span.end_column))
        if not root.start <= marked.start <= report.line_at(root.end).end:
            return Subject(None, None)
        return Subject(*split_at_step(draft.data, _with_missing(draft, paths[_nearest(places, marked)], diagnostic)))

    return [*map(subject, diagnostics)]


def _add_places(paths: dict[Range, Path], node: Node, path: Path, ignored_prefixes: tuple[str, ...] = ()) -> None:
    paths.setdefault(Range(node.start, node.end), path)
    if isinstance(node, MapNode):
        for name, entry in entries_of(node).items():
            if not name.startswith(ignored_prefixes):
                paths.setdefault(Range(entry.key.start, entry.key.end), inner := (*path, name))
                _add_places(paths, entry.value, inner)
    elif isinstance(node, ListNode):
        for index, item in enumerate(node.items):
            _add_places(paths, item, (*path, index))
    elif isinstance(node, Alias):
        _add_places(paths, node.target, path)


def _nearest(places: list[Range], marked: Range) -> Range:
    """Of the places that start last before the mark, the narrowest that holds it."""
    end = bisect_right(places, marked.start, key=lambda place: place.start)
    backwards = (places[index] for index in reversed(range(end)))
    together = takewhile(lambda place: place.start == places[end - 1].start, backwards)
    return next((place for place in together if place.end >= marked.end), places[end - 1])


def _with_missing(draft: Draft, path: Path, diagnostic: Diagnostic) -> Path:
    """A missing field is marked at the key of its map, or at that map's first entry."""
    name = diagnostic.missing_field
    if name is None:
        return path
    data = value_at(draft.data, path)
    record = record_of(shape_at(draft.shape, draft.data, path), data)
    lacks_it = record and name in record.by_name and record.by_name[name].required and value_at(data, (name,)) is None
    return (*path, name) if lacks_it else (*path[:-1], name)


def as_typed(draft: Draft, section: str) -> dict[str, Any]:
    """Return `metadata` or `spec` as read, keeping each wrong value as text so that a form can show it for repair."""
    if draft.root is None:
        return {}
    understood = draft.root[section].data
    whole = _overlaid(value_at(draft.data, (section,)), understood) if draft.reading.diagnostics else understood
    return whole if isinstance(whole, dict) else {}


def _overlaid(written: Any, understood: Any) -> Any:
    if isinstance(understood, JsonObject | str):
        return understood
    if isinstance(written, dict):
        return {key: _overlaid(value, value_at(understood, (key,))) for key, value in written.items()}
    if isinstance(written, list):
        return [_overlaid(item, value_at(understood, (index,))) for index, item in enumerate(written)]
    return written if understood is None else understood
