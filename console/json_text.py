"""JSON from a request or a command line, as the text that flows work with. Numbers stay as they were typed."""

import json
from collections.abc import Mapping
from typing import Any, NoReturn

from flows.workspaces.errors import InvalidError

MAX_NESTING = 100


class _Number(float):
    """`1.10` and `12345678901234567.89` would both come back from a float as something else."""

    def __init__(self, text: str) -> None:
        self.text = text

    def __str__(self) -> str:
        return self.text


def parse_json(text: bytes | str) -> Any:
    try:
        data = json.loads(text, parse_float=_Number, parse_int=_whole_number, parse_constant=_refuse_constant)
        # Half of a surrogate pair parses, but can be neither stored nor sent back.
        json.dumps(data, ensure_ascii=False).encode()
    except UnicodeError:
        raise InvalidError("The JSON holds invalid Unicode. Send it as UTF-8.") from None
    except RecursionError:
        raise InvalidError("The JSON is nested too deeply.") from None
    except ValueError as error:
        raise InvalidError(f"This is not valid JSON: {error}.") from None
    return data


def input_texts(inputs: Mapping[str, Any]) -> dict[str, str]:
    """Of a flow's inputs or an approval's form. Null stands for one that was left out."""
    for name, value in inputs.items():
        if isinstance(value, list | dict):
            raise InvalidError(
                f"The value of {name[:64]!r} must be text, a number or a boolean. Send JSON as a string."
            )
    return {name: as_text(value) for name, value in inputs.items() if value is not None}


def event_data(body: bytes | str) -> dict[str, str]:
    data = parse_json(body) if body.strip() else {}
    if not isinstance(data, dict):
        raise InvalidError('An event\'s data is a JSON object, such as {"amount": 12}, or nothing.')
    return {key: as_text(value) for key, value in data.items()}


def as_text(value: object) -> str:
    return value if isinstance(value, str) else _compact(value, 0)


def _compact(value: object, depth: int) -> str:
    if depth > MAX_NESTING:
        raise InvalidError("The JSON is nested too deeply.")
    match value:
        case dict():
            return "{" + ",".join(f"{_compact(k, depth)}:{_compact(v, depth + 1)}" for k, v in value.items()) + "}"
        case list():
            return "[" + ",".join(_compact(item, depth + 1) for item in value) + "]"
        case _Number():
            return value.text
    return json.dumps(value, ensure_ascii=False)


def _whole_number(text: str) -> int | _Number:
    """Python drops the sign of `-0`, and refuses thousands of digits."""
    return int(text) if len(text) < 100 and text != "-0" else _Number(text)


def _refuse_constant(name: str) -> NoReturn:
    raise ValueError(f"{name} is not a JSON value")
