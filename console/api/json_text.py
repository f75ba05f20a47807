"""JSON from a request or a command line, as the text that flows work with."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from flows.base.errors import InvalidError
from flows.language import json_values
from flows.language.json_values import JsonError
from flows.language.plan import Input


def parse_request(body: bytes | str) -> Any:
    with _as_invalid():
        return json_values.read_request(body)


def parse_delivery(body: bytes | str) -> Any:
    with _as_invalid():
        return json_values.read_delivery(body)


def json_names(declared: Iterable[Input]) -> set[str]:
    return {each.name for each in declared if each.type == "json"}


def input_texts(inputs: Mapping[str, Any], json_inputs: Collection[str] = ()) -> dict[str, str]:
    """Turn a flow's inputs, or an approval's form, into text. A null counts as left out."""
    for name, value in inputs.items():
        if isinstance(value, list | dict) and name not in json_inputs:
            raise InvalidError(
                f"The value of {name[:64]!r} must be text, a number or a boolean. Send JSON as a string."
            )
    return {name: as_text(value) for name, value in inputs.items() if value is not None}


def event_data(body: bytes | str) -> dict[str, Any]:
    data = parse_request(body) if body.strip() else {}
    if not isinstance(data, dict):
        raise InvalidError('An event\'s data is a JSON object, such as {"amount": 12}, or nothing.')
    return data


def scope_of(values: Mapping[str, object]) -> dict[str, str]:
    with _as_invalid():
        return json_values.scope_of(values)


def as_text(value: object) -> str:
    with _as_invalid():
        return json_values.as_text(value)


@contextmanager
def _as_invalid() -> Iterator[None]:
    try:
        yield
    except JsonError as error:
        raise InvalidError(str(error)) from None
