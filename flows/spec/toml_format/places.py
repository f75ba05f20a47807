"""Where each key and value is written, which `tomllib` does not tell. Only text that it has accepted gets here."""

import tomllib
from typing import NamedTuple

from flows.spec.report import Range
from flows.spec.toml_format.tokens import Token

KeyPath = tuple[str | int, ...]


class Places(NamedTuple):
    key: Range
    # A table that is not inline is spread over the file, so its key stands for it.
    value: Range


def places_of(tokens: list[Token]) -> dict[KeyPath, Places]:
    """The tables of a `[[list]]` are not told apart: no field of a flow is one."""
    return _Walk(tokens).document()


class _Walk:
    def __init__(self, tokens: list[Token]) -> None:
        self._tokens = tokens
        self._index = 0
        self._found: dict[KeyPath, Places] = {}

    def document(self) -> dict[KeyPath, Places]:
        table: KeyPath = ()
        while self._skip("\n"):
            if self._next == "[":
                self._skip("[")
                table, key = self._key(())
                self._found[table] = Places(key, key)
                self._skip("]")
            else:
                self._pair(table)
        return self._found

    def _pair(self, table: KeyPath) -> None:
        path, key = self._key(table)
        self._skip("=")
        self._found[path] = Places(key, self._value(path))

    def _key(self, path: KeyPath) -> tuple[KeyPath, Range]:
        while True:
            token = self._take()
            path, place = (*path, _key_text(token[0])), Range(*token.span())
            if self._next != ".":
                return path, place
            self._found.setdefault(path, Places(place, place))
            self._take()

    def _value(self, path: KeyPath) -> Range:
        first = last = self._take()
        if first[0] == "[":
            self._items(path)
            last = self._take()
        elif first[0] == "{":
            while self._skip(",", "\n") != "}":
                self._pair(path)
            last = self._take()
        else:
            # A number or a date may be several tokens.
            while self._next not in ("", "\n", ",", "]", "}"):
                last = self._take()
        return Range(first.start(), last.end())

    def _items(self, path: KeyPath) -> None:
        count = 0
        while self._skip(",", "\n") != "]":
            place = self._value((*path, count))
            self._found[*path, count] = Places(place, place)
            count += 1

    @property
    def _next(self) -> str:
        return self._tokens[self._index][0] if self._index < len(self._tokens) else ""

    def _take(self) -> Token:
        self._index += 1
        return self._tokens[self._index - 1]

    def _skip(self, *marks: str) -> str:
        """Gives the token that follows them, which is empty at the end of the file."""
        while (following := self._next) in marks:
            self._index += 1
        return following


def _key_text(written: str) -> str:
    return next(iter(tomllib.loads(f"{written} = 0"))) if written[0] in "\"'" else written
