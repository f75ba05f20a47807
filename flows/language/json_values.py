"""JSON as the text that flows work with, including the items of a `for_each`. Numbers stay as they were typed."""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, NoReturn

import webencodings

from flows.language.expressions.evaluation import EvaluationError, Scope, in_scope, render, whole_value
from flows.language.expressions.functions import IN_JSON_STRING
from flows.language.expressions.tree import Call, Expression, Json, Name, Template, as_keys
from flows.language.raw_json import member_at
from flows.language.text import is_storable
from flows.language.wording import printable, quoted, quotes_advice

MAX_NESTING = 100
MAX_REQUEST_VALUES = 100_000
# The files of a request from outside, which travel inside its JSON.
MAX_ASKED_FILE_BYTES = 8 * 1024 * 1024
# Other services write webhook deliveries, and 4 MiB of their JSON can hold more values.
MAX_DELIVERY_VALUES = 250_000

_NOT_UTF_8 = "The JSON holds invalid Unicode. Send it as UTF-8."
# Outside strings, a comma or an opening bracket comes before each value.
_UP_TO_A_VALUE = r"""(?:[^",\[{]++|"(?:[^"\\]++|\\.)*+")*+[,\[{]"""

ITEM = "item"
MAX_ITEMS = 10_000
# In all the items of a list from a step's JSON, which are parsed.
MAX_LIST_VALUES = 1_000_000

_ESCAPED = re.compile(r"\\.", re.DOTALL)
_SHOWN_CHARACTERS = 60


class JsonError(Exception):
    pass


class _Number(float):
    """A number as typed. `1.10` and `12345678901234567.89` would both come back from a float as something else."""

    __slots__ = ("text",)

    def __init__(self, text: str) -> None:
        self.text = text

    def __str__(self) -> str:
        return self.text


def read_request(body: bytes | str) -> Any:
    """Read JSON that was written for Sayso, more strictly than a webhook's delivery."""
    return read_json(_counted(body, MAX_REQUEST_VALUES), _without_repeats)


def read_delivery(body: bytes | str) -> Any:
    return read_json(_counted(body, MAX_DELIVERY_VALUES))


def read_json(text: bytes | str, make_object: Callable[[list[tuple[str, Any]]], Any] | None = None) -> Any:
    try:
        data = json.loads(
            text,
            parse_float=_Number,
            parse_int=_whole_number,
            parse_constant=_refuse_constant,
            object_pairs_hook=make_object,
        )
        # Half of a surrogate pair parses, but can be neither stored nor sent back.
        json.dumps(data, ensure_ascii=False).encode()
    except UnicodeError:
        raise JsonError(_NOT_UTF_8) from None
    except RecursionError:
        raise JsonError("The JSON is nested too deeply.") from None
    except ValueError as error:
        met = error.doc[error.pos : error.pos + 1] if isinstance(error, json.JSONDecodeError) else ""
        raise JsonError(f"This is not valid JSON: {error}.{quotes_advice(met)}") from None
    return data


def value_within(data: Any, keys: Iterable[str]) -> Any:
    """Follow keys of objects and indexes of lists. None for null, and where the path leads nowhere."""
    for key in keys:
        data = member_at(data, key)
    return data


def as_text(value: object) -> str:
    return value if isinstance(value, str) else compact(value)


def scope_of(values: Mapping[str, object]) -> dict[str, str]:
    """Values of parsed JSON as expressions read them, by name. Those that are null are left out."""
    held = {path: each if isinstance(each, str | None) else Json(compact(each)) for path, each in values.items()}
    return {key: text for path, value in held.items() for key, text in in_scope(path, value).items()}


def compact(value: object, depth: int = 0) -> str:
    if depth > MAX_NESTING:
        raise JsonError("The JSON is nested too deeply.")
    match value:
        case dict():
            return "{" + ",".join(f"{compact(k, depth)}:{compact(v, depth + 1)}" for k, v in value.items()) + "}"
        case list():
            return "[" + ",".join(compact(item, depth + 1) for item in value) + "]"
        case _Number():
            return value.text
    return json.dumps(value, ensure_ascii=False)


def _counted(body: bytes | str, most_values: int) -> str:
    """Return the body as text, unless it has too many values: parsed, they take far more room."""
    try:
        text: str = body if isinstance(body, str) else webencodings.decode(body, "utf-8", errors="strict")[0]
    except UnicodeError:
        raise JsonError(_NOT_UTF_8) from None
    if not is_storable(text):
        raise JsonError(_NOT_UTF_8)
    if has_more_values(text, most_values):
        raise JsonError(f"The JSON holds more than {most_values:,} values, which is the limit.")
    return text


def has_more_values(text: str, most: int) -> bool:
    return sum(map(text.count, ",[{")) > most and bool(re.match(f"(?:{_UP_TO_A_VALUE}){{{most + 1}}}+", text))


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields = dict(pairs)
    if len(fields) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise JsonError(f"The JSON sets {quoted(key)} twice in one object. Keep one of the two.")
    return fields


def _whole_number(text: str) -> int | _Number:
    """Python drops the sign of `-0`, and refuses thousands of digits."""
    return int(text) if len(text) < 100 and text != "-0" else _Number(text)


def _refuse_constant(name: str) -> NoReturn:
    raise ValueError(f"{name} is not a JSON value")


def is_item_name(path: str) -> bool:
    return path.partition(".")[0] == ITEM


def fill_list(template: Template, scope: Scope) -> str:
    """A value between the template's own quotes stays inside that one string."""
    parts = [part for part in template.parts if not isinstance(part, str) or part.strip()]
    if len(parts) == 1 and not isinstance(parts[0], str) and isinstance(whole := whole_value(parts[0], scope), Json):
        # A list from a step's JSON may be longer than a template.
        if has_more_values(whole, MAX_LIST_VALUES):
            raise EvaluationError(
                f"The list holds more than {MAX_LIST_VALUES:,} values. List ids, and let each item fetch the rest."
            )
        return whole
    placed = with_quoting(template)
    escaped = (
        Call(IN_JSON_STRING, (part,)) if is_quoted and not isinstance(part, str) else part for part, is_quoted in placed
    )
    return render(Template(template.source, tuple(escaped)), scope)


def with_quoting(template: Template) -> Iterator[tuple[str | Expression, bool]]:
    """Each part of a template of JSON, with whether it ends inside one of the template's own strings."""
    is_quoted = False
    for part in template.parts:
        if isinstance(part, str):
            is_quoted ^= _ESCAPED.sub("", part).count('"') % 2 == 1
        yield part, is_quoted


def read_items(text: str | bytes) -> tuple[str, ...]:
    """Return the items of a `for_each` list, each as compact JSON. Raises JsonError."""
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
    """Return the values of the names that read the item, leaving out those that are null."""
    data = read_json(item)
    paths = (name.path for name in names if is_item_name(name.path))
    return scope_of({path: value_within(data, as_keys(path.split(".")[1:])) for path in paths})


def _beginning(text: str | bytes) -> str:
    start = text[: _SHOWN_CHARACTERS + 1]
    shown = start if isinstance(start, str) else start.decode(errors="replace")
    return printable(shown[:_SHOWN_CHARACTERS]) + ("…" if len(text) > _SHOWN_CHARACTERS else "")
