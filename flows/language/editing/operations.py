"""What can be asked of the editor. Values are JSON data."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from flows.language.yaml_format.paths import Path


class EditError(Exception):
    """The edit is refused. The message says why, to the person who asked."""


@dataclass(frozen=True, slots=True)
class AddStep:
    step: Mapping[str, Any]
    # The step that the new one is written below; the last one by default.
    after: str | None = None


@dataclass(frozen=True, slots=True)
class DuplicateStep:
    id: str
    # The copy's id.
    to: str


@dataclass(frozen=True, slots=True)
class RemoveStep:
    id: str
    # Whether the removed step's dependents inherit its needs.
    reconnect: bool = False


@dataclass(frozen=True, slots=True)
class RenameStep:
    id: str
    to: str


@dataclass(frozen=True, slots=True)
class RenameValue:
    """Rename an input of the flow or, with an `id`, a field of that approval's form."""

    id: str | None
    name: str
    to: str


@dataclass(frozen=True, slots=True)
class Connect:
    need: str
    dependent: str


@dataclass(frozen=True, slots=True)
class Disconnect:
    need: str
    dependent: str


@dataclass(frozen=True, slots=True)
class SetValue:
    # The step at which the path starts; with none, it starts at the document.
    id: str | None
    path: Path
    # None removes the field.
    value: Any


Edit = AddStep | DuplicateStep | RemoveStep | RenameStep | RenameValue | Connect | Disconnect | SetValue
