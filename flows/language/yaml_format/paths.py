"""Finding one's way in a document's plain data, and in the shapes that describe it. Any of the data may be wrong."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from flows.language.documents import Kind
from flows.language.yaml_format.language import DOCUMENT
from flows.language.yaml_format.scalar_checks import chosen
from flows.language.yaml_format.shapes import (
    AnyJson,
    Boolean,
    ListOf,
    MapOf,
    Name,
    Record,
    Shape,
    Text,
    TextOr,
    Variants,
)

Key = str | int
Path = tuple[Key, ...]

STEPS: Path = ("spec", "steps")


def document_shape(default_kind: Kind) -> Variants:
    return replace(DOCUMENT, default_kind=default_kind)


def value_at(data: Any, path: Path) -> Any:
    """The value at a path, or None where the path leads nowhere."""
    for key in path:
        if isinstance(data, dict):
            data = data.get(key)
        elif isinstance(data, list) and isinstance(key, int) and 0 <= key < len(data):
            data = data[key]
        else:
            return None
    return data


def text_at(data: Any, path: Path) -> str | None:
    value = value_at(data, path)
    return value if isinstance(value, str) else None


def items_at(data: Any, path: Path) -> list[Any]:
    value = value_at(data, path)
    return value if isinstance(value, list) else []


def kind_of(shape: Variants, data: Any) -> str | None:
    stated = text_at(data, ("kind",))
    if stated is None:
        return shape.default_kind
    return stated if stated in shape.by_kind else chosen(stated, shape.by_kind)


def record_of(shape: Shape | None, data: Any) -> Record | None:
    if isinstance(shape, Variants):
        kind = kind_of(shape, data)
        return shape.by_kind[kind] if kind else shape.common
    if isinstance(shape, TextOr):
        return shape.record
    return shape if isinstance(shape, Record) else None


def lone_shape(shape: Shape | None) -> Shape | None:
    """The shape of a single value that stands where this one belongs."""
    return shape.item if isinstance(shape, ListOf) else shape.text if isinstance(shape, TextOr | AnyJson) else shape


def shape_within(shape: Shape | None, data: Any, key: Key) -> Shape | None:
    """The shape of `data[key]`. A field of another kind still has its shape, since the kind may be what is wrong."""
    if isinstance(shape, AnyJson):
        return shape
    if isinstance(key, int):
        shape = shape.only if isinstance(shape, Boolean) else shape
        return shape.item if isinstance(shape, ListOf) else None
    if isinstance(shape, MapOf):
        return shape.value
    for record in (record_of(shape, data), *(shape.by_kind.values() if isinstance(shape, Variants) else ())):
        if record and key in record.by_name:
            return record.by_name[key].shape
    return None


def shape_at(shape: Shape | None, data: Any, path: Path) -> Shape | None:
    for key in path:
        shape, data = shape_within(shape, data, key), value_at(data, (key,))
    return shape


def texts_in(shape: Shape | None, data: Any, part: str, path: Path = ()) -> Iterator[tuple[Path, str, Text | Name]]:
    """Every text that the language knows and that holds this part, with its path and its shape."""
    if isinstance(data, str):
        own = lone_shape(shape)
        if isinstance(own, Text | Name):
            yield path, data, own
    elif shape and isinstance(data, dict | list):
        for key, value in data.items() if isinstance(data, dict) else enumerate(data):
            if not isinstance(value, str) or part in value:
                yield from texts_in(shape_within(shape, data, key), value, part, (*path, key))


def split_at_step(data: Any, path: Path) -> tuple[str | None, Path]:
    """The id of the step that the path leads into, and the path from there; or no id, and the whole path."""
    depth = len(STEPS) + 1
    step_id = text_at(data, (*path[:depth], "id")) if path[: len(STEPS)] == STEPS else None
    return (None, path) if step_id is None else (step_id, path[depth:])


def dotted(path: Path) -> str:
    """Write a path as messages do: `template.args[0]`."""
    return "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in path).removeprefix(".")
