"""A call's arguments, in the one form that is stored, shown, matched and run."""

import json
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from executions.agents.scrubbing import Scrubber


def canonical(sent: str, scrub: Scrubber) -> str:
    """Raises ValueError unless it is a JSON object. A character that an approver could not see is escaped."""
    try:
        given = json.loads(sent)
        text = json.dumps(_scrubbed(given, scrub), indent=2, ensure_ascii=False, allow_nan=False)
    except RecursionError:
        raise ValueError("they are nested too deeply") from None
    if not isinstance(given, dict):
        raise ValueError("they are not an object")
    return "\n".join(line if line.isprintable() else "".join(map(_visible, line)) for line in text.split("\n"))


def texts_in(arguments: str) -> list[str]:
    """The whole as JSON, and each string as the tool gets it, so that no escape hides a match."""
    with suppress(ValueError, RecursionError):
        return [arguments, *_strings(json.loads(arguments))]
    return [arguments]


def _visible(character: str) -> str:
    return character if character.isprintable() else json.dumps(character)[1:-1]


def _scrubbed(value: Any, scrub: Scrubber) -> Any:
    match value:
        case str():
            return scrub(value)
        case list():
            return [_scrubbed(item, scrub) for item in value]
        case dict():
            return {scrub(key): _scrubbed(item, scrub) for key, item in value.items()}
    return value


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)
