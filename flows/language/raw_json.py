"""Reading JSON without building its values, so that a large document is cheap and its numbers keep every digit.

msgspec is imported where it is used, so that checking a flow does not wait for it. Mistakes raise ValueError.
"""

import json
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, TypeAlias

import webencodings

from flows.language.expressions.tree import Json, Value

if TYPE_CHECKING:
    from msgspec import Raw

Members: TypeAlias = "Mapping[str, Raw] | Sequence[Raw]"

NULL = b"null"
# Writers differ in which characters they escape. An escaped backslash is matched only to be passed over.
_ESCAPES = re.compile(rb"(?:\\u[0-9a-fA-F]{4})++|\\[\\/]")


def compacted(data: bytes) -> bytes:
    """Check JSON, and return it in UTF-8 with no blanks and no needless escapes."""
    import msgspec

    try:
        data = webencodings.decode(data, "utf-8", errors="strict")[0].encode()
    except UnicodeError:
        raise ValueError("It is not UTF-8.") from None
    try:
        with _explained():
            data = msgspec.json.format(data, indent=-1)
    except ValueError as error:
        place = re.search(r"byte (\d+)", str(error))
        # Python's `json` writes these unless it is told not to.
        if place and data.startswith((b"NaN", b"Infinity"), int(place[1])):
            raise ValueError(f"{error} JSON has no NaN or Infinity. Write `null` in its place.") from None
        raise
    return replaced(_ESCAPES, _respelt, data) if b"\\u" in data or b"\\/" in data else data


def replaced(pattern: re.Pattern[bytes], replacement: Callable[[re.Match[bytes]], bytes], data: bytes) -> bytes:
    """Like `pattern.sub`, which would hold over 200 bytes for each of millions of matches."""
    result, done = bytearray(), 0
    for found in pattern.finditer(data):
        if (new := replacement(found)) != found[0]:
            result += data[done : found.start()] + new
            done = found.end()
    result += data[done:]
    return bytes(result)


def _respelt(escapes: re.Match[bytes]) -> bytes:
    if escapes[0] == rb"\/":
        return b"/"
    return json.dumps(json.loads(b'"%b"' % escapes[0]), ensure_ascii=False)[1:-1].encode()


def members_of(compact: bytes) -> "Members | None":
    """The members of an object or a list, each still as JSON. None for any other value."""
    import msgspec

    if not compact.startswith((b"{", b"[")):
        return None
    with _explained():
        members: Members = msgspec.json.decode(compact, type=dict[str, msgspec.Raw] | list[msgspec.Raw])
    return members


class Picker:
    """Finds values in compact JSON. Each object or list on the way is split once, for all the paths through it."""

    def __init__(self, compact: bytes) -> None:
        self._whole = compact
        self._members: dict[tuple[str, ...], Members | None] = {}

    def at(self, keys: Sequence[str]) -> bytes:
        """Follow keys of objects and indexes of lists. Where the path leads nowhere, the value is null."""
        found: bytes | Raw = self._whole
        for depth, key in enumerate(keys):
            if (member := member_at(self._split(keys[:depth], found), key)) is None:
                return NULL
            found = member
        return bytes(found)

    def members_at(self, keys: Sequence[str]) -> "Members | None":
        return self._split(keys, self.at(keys))

    def _split(self, keys: Sequence[str], value: "bytes | Raw") -> "Members | None":
        if (path := tuple(keys)) not in self._members:
            self._members[path] = members_of(bytes(value))
        return self._members[path]


def member_at(holder: object, key: str) -> Any:
    if isinstance(holder, list):
        return holder[int(key)] if key.isdecimal() and len(key) < 10 and int(key) < len(holder) else None
    return holder.get(key) if isinstance(holder, dict) else None


def value_of(compact: bytes) -> Value:
    """JSON as expressions hold it."""
    if compact.startswith(b'"'):
        return str(json.loads(compact))
    return None if compact == NULL else Json(compact.decode())


@contextmanager
def _explained() -> Iterator[None]:
    import msgspec

    try:
        yield
    except msgspec.DecodeError as error:
        raise ValueError(f"{error}.") from None
    except RecursionError:
        raise ValueError("It is nested too deeply.") from None
