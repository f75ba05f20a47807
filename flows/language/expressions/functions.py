"""The functions of expressions. One that cannot use its arguments raises ValueError, which never quotes a value."""

import json
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import UTC, datetime, tzinfo
from typing import NamedTuple
from urllib.parse import quote

from flows.language import raw_json
from flows.language.expressions.tree import Json, Value, as_keys, as_text

MAX_FILLED_CHARACTERS = 1024 * 1024
TOO_LONG = "Its result is longer than 1 MiB."

_MOST_READ_ITEMS = 1_000_000
_DATE_FORMAT = re.compile(r"[^%\0]*+(?:%[YymdHIMSpjaAbBuVGzZs%][^%\0]*+)++")
# Eight digits are a date, such as 20260131.
_UNIX_TIME = re.compile(r"[0-9]{9,11}(\.[0-9]+)?")


class Function(NamedTuple):
    # As it is written. A parameter that may be left out has a `?`.
    signature: str
    help: str
    apply: Callable[..., Value]

    @property
    def arities(self) -> range:
        most = self.signature.count(",") + 1
        return range(most - self.signature.count("?"), most + 1)


def length(value: Value) -> Json:
    members = raw_json.members_of(value.encode()) if isinstance(value, Json) else None
    return Json(len(as_text(value) if members is None else members))


def items_of(value: Value) -> list[str] | None:
    """The text of each item, if the value is a list."""
    members = raw_json.members_of(value.encode()) if isinstance(value, Json) else None
    if not isinstance(members, Sequence):
        return None
    if len(members) > _MOST_READ_ITEMS:
        raise ValueError(f"The list has more than {_MOST_READ_ITEMS:,} items. Read it in a program.")
    return [as_text(raw_json.value_of(bytes(each))) for each in members]


def to_json(value: Value) -> str:
    return str(value) if isinstance(value, Json) else json.dumps(value, ensure_ascii=False)


def _from_json(text: Value) -> Value:
    if not as_text(text).strip():
        return None
    return raw_json.value_of(raw_json.compacted(as_text(text).encode()))


def _join(value: Value, separator: Value = ",") -> str:
    items = items_of(value)
    if items is None:
        if value:
            raise ValueError("It takes a list. If this is text that holds one, write `join(fromJSON(…))`.")
        return ""
    if len(items) * len(as_text(separator)) > MAX_FILLED_CHARACTERS:
        raise ValueError(TOO_LONG)
    return as_text(separator).join(items)


def _format_date(date: Value, layout: Value, zone: Value = None) -> str | None:
    if not _DATE_FORMAT.fullmatch(as_text(layout)):
        raise ValueError("Write its format with codes such as `%Y-%m-%d %H:%M:%S`.")
    if not (text := as_text(date).strip()):
        return None
    place = _zone(as_text(zone)) if zone else None
    with suppress(ValueError, OverflowError):
        moment = (
            datetime.fromtimestamp(float(text), UTC) if _UNIX_TIME.fullmatch(text) else datetime.fromisoformat(text)
        )
        moment = moment.astimezone(place or moment.tzinfo) if moment.tzinfo else moment.replace(tzinfo=place or UTC)
        # The C library takes `%s` in the machine's own zone.
        return re.sub(
            "%.", lambda c: f"{moment.timestamp() // 1:.0f}" if c[0] == "%s" else f"{moment:{c[0]}}", str(layout)
        )
    raise ValueError("It takes a date such as 2026-01-31 or 2026-01-31T09:00:00Z, or seconds since 1970.")


def _zone(name: str) -> tzinfo:
    from zoneinfo import ZoneInfo

    from flows.language.cron import zone_problem

    if zone_problem(name):
        raise ValueError("It takes a time zone such as `Europe/Paris`.")
    return ZoneInfo(name)


FUNCTIONS = {
    function.signature.partition("(")[0]: function
    for function in (
        Function(
            "contains(text, part)",
            "Whether the text holds the part, or a list has it as an item. Case counts.",
            lambda text, part: as_text(part) in as_text(text),
        ),
        Function(
            "startsWith(text, start)",
            "Whether the text has this start. Case counts.",
            lambda text, start: as_text(text).startswith(as_text(start)),
        ),
        Function(
            "endsWith(text, end)",
            "Whether the text has this end. Case counts.",
            lambda text, end: as_text(text).endswith(as_text(end)),
        ),
        Function(
            "lower(text)", "The text in lower case.", lambda text: None if text is None else as_text(text).lower()
        ),
        Function(
            "upper(text)", "The text in upper case.", lambda text: None if text is None else as_text(text).upper()
        ),
        Function("length(value)", "The number of items in a list or an object, or of characters in a text.", length),
        Function("join(list, separator?)", "The items as one text, with commas or the separator between them.", _join),
        Function("toJSON(value)", "The value written as JSON.", to_json),
        Function("fromJSON(text)", "The value that this JSON holds. A path may follow: `fromJSON(…).id`.", _from_json),
        Function("formatDate(date, format, zone?)", "The date in a format such as `'%Y-%m-%d'`.", _format_date),
    )
}
# No flow can call these by name. A reader puts them round a value, to keep it within its place in a text.
IN_JSON_STRING, IN_URL = "in a JSON string", "in a URL"
_ESCAPES: dict[str, Callable[..., Value]] = {
    IN_JSON_STRING: lambda value: json.dumps(as_text(value), ensure_ascii=False)[1:-1],
    IN_URL: lambda value: quote(as_text(value), safe=""),
}


def apply(name: str, arguments: Sequence[Value], keys: Sequence[str] = ()) -> Value:
    result = (_ESCAPES.get(name) or FUNCTIONS[name].apply)(*arguments)
    if keys:
        return raw_json.value_of(raw_json.Picker(to_json(result).encode()).at(as_keys(keys)))
    if type(result) is str and len(result) > MAX_FILLED_CHARACTERS:
        raise ValueError(TOO_LONG)
    return result
