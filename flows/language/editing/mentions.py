"""The places where a flow names one of its steps, or reads a value."""

import re
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

from flows.language.expressions.parser import Stretch, stretches_of, tokens_in
from flows.language.program import starts_path
from flows.language.yaml_format.language import DOCUMENT
from flows.language.yaml_format.paths import Path, texts_in
from flows.language.yaml_format.shapes import Name, Text

_STEP_NAME = re.compile(r"steps\.([^.]+)")
# Not `/flow/build.log`; but a full stop may end a sentence of a prompt.
_STEP_FOLDER = re.compile(r"/flow/([\w-]++)(?!\.+[\w-]|\$)")
_RELATIVE_FOLDER = re.compile(r"(?:\./)?([\w-]+)/")

Way = Literal["field", "expression", "folder"]


class Mention(NamedTuple):
    # The text that holds the mention, and where the id starts in that text.
    path: Path
    start: int
    step_id: str
    way: Way

    @property
    def end(self) -> int:
        return self.start + len(self.step_id)


def mentions_in(document: Any, only: str | None = None) -> Iterator[Mention]:
    """Find the mentions of steps, or of one, in the order written. An expression with a mistake in it counts too."""
    for path, text, shape in texts_in(DOCUMENT, document, only or ""):
        for start, step_id, way in _mentions(text, shape):
            if only in (None, step_id):
                yield Mention(path, start, step_id, way)


def readings_of(document: Any, name: str) -> Iterator[tuple[Path, int]]:
    """Find each text whose expressions read the dotted name, and where the name starts, in the order written."""
    starts = (f"{name}.", f"{name}[")
    for path, text, shape in texts_in(DOCUMENT, document, name):
        if isinstance(shape, Text) and shape.syntax != "literal":
            for stretch in stretches_of(text, is_condition=shape.syntax == "condition"):
                tokens = tokens_in(text, stretch) if stretch.is_expression else ()
                names = (token for token in tokens if token.kind == "name")
                yield from ((path, token.start) for token in names if f"{token.text}.".startswith(starts))


def _mentions(text: str, shape: Text | Name) -> Iterator[tuple[int, str, Way]]:
    if shape.hint in ("step", "earlier_step"):
        yield 0, text, "field"
    if shape.hint == "file" and (folder := _RELATIVE_FOLDER.match(text)):
        yield folder.start(1), folder[1], "folder"
    if isinstance(shape, Text) and shape.syntax != "literal" and ("steps." in text or "/flow/" in text):
        for stretch in stretches_of(text, is_condition=shape.syntax == "condition"):
            yield from (_in_expression if stretch.is_expression else _in_text)(text, stretch)


def _in_expression(text: str, stretch: Stretch) -> Iterator[tuple[int, str, Way]]:
    for token in tokens_in(text, stretch):
        if token.kind == "name" and (name := _STEP_NAME.match(token.text)):
            yield token.start + name.start(1), name[1], "expression"


def _in_text(text: str, stretch: Stretch) -> Iterator[tuple[int, str, Way]]:
    # One character more shows whether an expression continues the folder's name.
    for folder in _STEP_FOLDER.finditer(text, stretch.start, stretch.end + 1):
        if starts_path(text, folder.start()):
            yield folder.start(1), folder[1], "folder"
