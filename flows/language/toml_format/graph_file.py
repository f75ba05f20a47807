"""A Plan written out as TOML, to read or to compare. Nothing reads it back."""

from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from hashlib import sha256
from typing import Any

import tomli_w

from flows.language.bundle import Bundle
from flows.language.expressions.tree import Condition, Template
from flows.language.plan import Plan


def graph_file(plan: Plan, bundle: Bundle, given: Mapping[str, object]) -> bytes:
    """The text holds no time and no path outside the project, so the same files always give the same bytes."""
    digests = {path: f"sha256:{sha256(file.content).hexdigest()}" for path, file in bundle.files.items()}
    data = _plain(plan) | {"entry": bundle.entry, "given": given, "files": digests}
    data["steps"] = [{"id": step.id, "kind": step.kind} | _plain(step) for step in plan.steps]
    return tomli_w.dumps(data).encode()


def _plain(value: Any) -> Any:
    if isinstance(value, Template | Condition):
        return value.source
    if is_dataclass(value):
        stated = ((field.name, getattr(value, field.name)) for field in fields(value))
        return {name: _plain(item) for name, item in stated if item not in (None, "", (), {})}
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    return list(map(_plain, value)) if isinstance(value, tuple) else value
