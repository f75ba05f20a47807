"""A document's data for forms, which must show a wrong value so that it can be put right."""

from typing import Any

from flows.spec.editing.draft import Draft
from flows.spec.yaml_format.paths import value_at


def as_typed(draft: Draft, section: str) -> dict[str, Any]:
    """`metadata` or `spec` as the reader understood it, with all that it could not understand as text."""
    if draft.root is None:
        return {}
    understood = draft.root[section].data
    whole = _overlaid(value_at(draft.data, (section,)), understood) if draft.reading.diagnostics else understood
    return whole if isinstance(whole, dict) else {}


def _overlaid(written: Any, understood: Any) -> Any:
    if isinstance(written, dict):
        return {key: _overlaid(value, value_at(understood, (key,))) for key, value in written.items()}
    if isinstance(written, list):
        return [_overlaid(item, value_at(understood, (index,))) for index, item in enumerate(written)]
    return written if understood is None else understood
