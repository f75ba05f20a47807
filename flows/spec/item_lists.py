"""The list of a `for_each`, and what a child's inputs read of an item. An item travels as compact JSON."""

import json
import re
from collections.abc import Iterable

from flows.spec import json_values
from flows.spec.expressions.evaluation import Scope, render
from flows.spec.expressions.tree import Expression, Name, Template
from flows.spec.json_values import JsonError, compact, read_json, value_within
from flows.spec.wording import printable

ITEM = "item"
MAX_ITEMS = 1000

_ESCAPED = re.compile(r"\\.", re.DOTALL)
_SHOWN_CHARACTERS = 60


def is_item_name(path: str) -> bool:
    return path.partition(".")[0] == ITEM


def fill_list(template: Template, scope: Scope) -> str:
    """A value between the template's own quotes stays inside that one string."""
    parts: list[str | Expression] = []
    is_quoted = False
    for part in template.parts:
        if isinstance(part, str):
            is_quoted ^= _ESCAPED.sub("", part).count('"') % 2 == 1
        elif is_quoted:
            parts.append(json.dumps(render(Template("", (part,)), scope), ensure_ascii=False)[1:-1])
            continue
        parts.append(part)
    return render(Template(template.source, tuple(parts)), scope)


def read_items(text: str | bytes) -> tuple[str, ...]:
    """Raises JsonError, with the cause."""
    if not text.strip():
        raise JsonError("It is empty. An empty list is `[]`.")
    try:
        data = read_json(text)
    except JsonError as error:
        raise JsonError(f"{error} It begins: {_beginning(text)}") from None
    if not isinstance(data, list):
        raise JsonError(f"It is {'an object' if isinstance(data, dict) else 'a single value'}: {_beginning(text)}")
    if len(data) > MAX_ITEMS:
        raise JsonError(f"It has {len(data):,} items, and the limit is {MAX_ITEMS:,}.")
    return tuple(map(compact, data))


def item_values(item: str, names: Iterable[Name]) -> dict[str, str]:
    """Of those of the names that read the item, without those that are null."""
    data = read_json(item)
    found = {name.path: value_within(data, name.path.split(".")[1:]) for name in names if is_item_name(name.path)}
    return {path: json_values.as_text(value) for path, value in found.items() if value is not None}


def _beginning(text: str | bytes) -> str:
    start = text[: _SHOWN_CHARACTERS + 1]
    shown = start if isinstance(start, str) else start.decode(errors="replace")
    return printable(shown[:_SHOWN_CHARACTERS]) + ("…" if len(text) > _SHOWN_CHARACTERS else "")
