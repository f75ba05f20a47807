"""The types of inputs and form fields. Every value is kept as text, in the one spelling that its type has for it."""

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import date
from decimal import Decimal

from flows.language.json_values import JsonError, compact, read_request
from flows.language.patterns import matches_whole
from flows.language.plan import Input, InputType
from flows.language.wording import quoted

# The type of `min` and `max`, for each type that can have them.
LIMIT_TYPES: dict[InputType, InputType] = {"text": "integer", "number": "number", "integer": "integer", "date": "date"}
# The types that expressions read as JSON values. A date stays text.
JSON_TYPES = ("number", "integer", "boolean", "json")

_MOST_DIGITS = 100
_NUMBER = re.compile(r"[-+]?(?:[0-9]++\.?[0-9]*+|\.[0-9]++)(?:[eE][-+]?[0-9]{1,3})?")
_THOUSANDS_OR_DECIMALS = re.compile(r"[-+]?[1-9][0-9]{0,2}\.000")
_DATE = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}")
_BOOLEANS = dict.fromkeys(("true", "yes", "on", "1"), "true") | dict.fromkeys(("false", "no", "off", "0"), "false")


class UnfitError(Exception):
    """A value does not fit its input. The message completes "It is `x`, and …"."""


def canonical(type: InputType, text: str) -> str:
    """Raises UnfitError if the text is no value of that type."""
    return text if type == "text" else _READERS[type](text.strip())


def checked(declared: Input, text: str, deadline: float) -> str:
    """The canonical value. Raises UnfitError, or TimeoutError if a pattern has no answer by the monotonic deadline."""
    value = canonical(declared.type, text)
    if declared.choices and value not in declared.choices:
        raise UnfitError(f"must be one of: {', '.join(declared.choices)}")
    size, unit = (str(len(value)), " characters long") if declared.type == "text" else (value, "")
    least, most = ("on or after", "on or before") if declared.type == "date" else ("at least", "at most")
    if declared.min is not None and is_below(declared.type, size, declared.min):
        raise UnfitError(f"must be {least} {declared.min}{unit}")
    if declared.max is not None and is_below(declared.type, declared.max, size):
        raise UnfitError(f"must be {most} {declared.max}{unit}")
    if declared.pattern and not matches_whole(declared.pattern, value, deadline):
        raise UnfitError(f"must match the pattern {quoted(declared.pattern)}")
    return value


def is_below(type: InputType, first: str, second: str) -> bool:
    return first < second if type == "date" else Decimal(first) < Decimal(second)


def _number(text: str, what: str = "a number, such as 1200 or 0.5") -> str:
    if not _NUMBER.fullmatch(text):
        raise UnfitError(f"must be {what}")
    # `normalize` would round it.
    plain = f"{Decimal(text):f}"
    plain = plain.rstrip("0").removesuffix(".") if "." in plain else plain
    if sum(map(str.isdigit, plain)) > _MOST_DIGITS:
        raise UnfitError(f"must have at most {_MOST_DIGITS} digits")
    return "0" if plain == "-0" else plain


def _integer(text: str) -> str:
    what = "a whole number, such as 1200"
    if "." in (number := _number(text, what)) or _THOUSANDS_OR_DECIMALS.fullmatch(text):
        raise UnfitError(f"must be {what}")
    return number


def _boolean(text: str) -> str:
    if text.lower() not in _BOOLEANS:
        raise UnfitError("must be true or false")
    return _BOOLEANS[text.lower()]


def _date(text: str) -> str:
    with suppress(ValueError):
        if _DATE.fullmatch(text):
            return date.fromisoformat(text).isoformat()
    raise UnfitError("must be a date, such as 2026-01-31")


def _json(text: str) -> str:
    try:
        return compact(read_request(text))
    except JsonError as error:
        raise UnfitError(f"must be JSON. {str(error).removesuffix('.')}") from None


_READERS: dict[InputType, Callable[[str], str]] = {
    "number": _number,
    "integer": _integer,
    "boolean": _boolean,
    "date": _date,
    "json": _json,
}
