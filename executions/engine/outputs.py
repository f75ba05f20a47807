"""The rules that a step's outputs follow, whatever its kind."""

import re
from collections.abc import Mapping

from flows.spec.storable import is_storable

MAX_OUTPUT_BYTES = 4096
KEY = re.compile(r"[a-z0-9_]+")


def outputs_problem(outputs: Mapping[str, str]) -> str | None:
    for key, value in outputs.items():
        if not KEY.fullmatch(key):
            return f"The key {key[:64]!r} may hold only lowercase letters, digits and _."
        if not is_storable(value):
            return f"The value of {key[:64]!r} holds a NUL or invalid Unicode."
    size = sum(len(key) + len(value.encode()) for key, value in outputs.items())
    if size > MAX_OUTPUT_BYTES:
        return f"The outputs take {size:,} bytes, over the limit of 4 KiB. Put larger data in a file under /flow."
    return None
