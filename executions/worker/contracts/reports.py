"""The result that a step under a contract returns, as JSON."""

import json
from collections.abc import Collection
from dataclasses import dataclass, fields
from typing import Any, Literal, get_args

from executions.worker.programs.masking import masked_text
from flows.language.text import is_storable
from flows.language.wording import listed, quoted

Status = Literal["complete", "restart", "blocked"]

MAX_REPORT_BYTES = 1024 * 1024
MAX_SUPPLEMENTAL = 64
_MOST_BYTES = {"outcome": 256, "summary": 64 * 1024, "feedback": 64 * 1024}


class BreachError(Exception):
    """The result breaks the contract. The message is the exact problem, for whoever can mend it."""


@dataclass(frozen=True, slots=True)
class Report:
    status: Status
    outcome: str = ""
    summary: str = ""
    feedback: str = ""
    artifacts: tuple[str, ...] = ()


def parse_report(data: bytes, secrets: Collection[str]) -> Report:
    given = _object_in(data)
    known = [field.name for field in fields(Report)]
    if unknown := [name for name in given if name not in known]:
        raise BreachError(f"The result has no field {quoted(unknown[0])}. Its fields are {listed(known, 'and')}.")
    if given.get("status") not in get_args(Status):
        raise BreachError(f"The result's `status` must be {listed(get_args(Status))}.")
    texts = {name: masked_text(_text(given, name), secrets) for name in _MOST_BYTES}
    return Report(status=given["status"], artifacts=_paths(given.get("artifacts", [])), **texts)


def _object_in(data: bytes) -> dict[str, Any]:
    """Null stands for a field that was left out."""
    if len(data) > MAX_REPORT_BYTES:
        raise BreachError("The result is over the limit of 1 MiB. Put long material in an artifact.")
    try:
        given = json.loads(data)
    except (ValueError, RecursionError) as error:
        raise BreachError(f"The result is not valid JSON: {error}.") from None
    if not isinstance(given, dict):
        raise BreachError('The result must be a JSON object, such as {"status": "complete"}.')
    return {name: value for name, value in given.items() if value is not None}


def _text(given: dict[str, Any], name: str) -> str:
    text = given.get(name, "")
    if not (isinstance(text, str) and is_storable(text)):
        raise BreachError(f"The result's `{name}` must be a string, with no NUL and no invalid Unicode.")
    if len(text.encode()) > _MOST_BYTES[name]:
        raise BreachError(f"The result's `{name}` is over the limit of {_MOST_BYTES[name]:,} bytes.")
    return text


def _paths(given: object) -> tuple[str, ...]:
    if not (isinstance(given, list) and all(isinstance(path, str) and is_storable(path) for path in given)):
        raise BreachError("The result's `artifacts` must be a list of paths.")
    if len(given) > MAX_SUPPLEMENTAL:
        raise BreachError(f"The result lists more than {MAX_SUPPLEMENTAL} `artifacts`. List their folder instead.")
    return tuple(given)
