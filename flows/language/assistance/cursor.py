"""Finding what a position in a half-typed text is part of.

A mark is put at the position and its line is finished in each likely way, until the real parser accepts the text.
Wherever the mark then is in the tree, there is the cursor.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from flows.language.documents import MAX_SOURCE_BYTES
from flows.language.editing.data import data_of
from flows.language.report import ReadingStoppedError, Report
from flows.language.text import is_storable
from flows.language.yaml_format.nodes import ListNode, MapNode, Node, Scalar
from flows.language.yaml_format.parts import parts_of
from flows.language.yaml_format.paths import Path
from flows.language.yaml_format.reader import parse
from flows.language.yaml_format.tree_builder import Size

# Characters for private use, which YAML takes for letters.
_MARK = "\ue000\uf8ff"
# Other lines that cannot be parsed are skipped, and each costs a few more parses.
_MAX_BROKEN_LINES = 3
_PIECE = re.compile(
    r"""(?P<comment>(?<!\S)\#.*) | "(?:[^"\\]|\\.)*+" | '(?:[^']|'')*+' | (?P<open_quote>["']).*
      | (?P<bracket>[\[\]{}]) | -\s | [^\s,:](?:[^\[\]{},:\s]|\s++(?!\#))*+""",
    re.VERBOSE,
)
_CLOSING = {"[": "]", "{": "}"}


@dataclass(frozen=True, slots=True)
class Cursor:
    # The document as plain data.
    document: Any
    # The path of the value that the cursor is in or, in a key, of that key's map.
    path: Path
    # The map whose key the cursor is in.
    holder: MapNode | None
    # The text of that key or value on each side of the cursor.
    before: str
    after: str
    is_quoted: bool


def find_cursor(source: str, offset: int) -> Cursor | None:
    """Locate a position in the document. None in a comment, and where the text around it cannot be parsed."""
    if len(source) > MAX_SOURCE_BYTES or not is_storable(source):
        return None
    start, end = Report(source).line_at(offset)
    line = source[start:offset] + _MARK + source[offset:end]
    above, below = source[:start], source[end:]
    for _ in range(_MAX_BROKEN_LINES + 1):
        # The lines at which the parser failed, counted from the cursor's.
        stumbles = []
        for finished in _finishings(line):
            report = Report(above + finished + below)
            if (root := _root_at(report, offset)) and (cursor := _cursor_in(root, offset)):
                return cursor
            own = report.line_number(offset)
            stumbles += [found.span.line - own for found in report.diagnostics if found.span.line != own][:1]
        if not stumbles:
            break
        furthest = max(stumbles)
        above, below = (_blanked(above, furthest - 1), below) if furthest < 0 else (above, _blanked(below, furthest))
    return None


def _finishings(line: str) -> list[str]:
    """Ways to finish a half-typed line: close its quotes and brackets, leave it, add a colon, or add a comma too."""
    closers: list[str] = []
    end = len(line)
    for piece in _PIECE.finditer(line):
        if piece["comment"]:
            end = len(line[: piece.start()].rstrip())
        elif piece["open_quote"] or piece["bracket"] in _CLOSING:
            closers.append(piece["open_quote"] or _CLOSING[piece["bracket"]])
        elif piece["bracket"] and closers:
            closers.pop()
    closing = "".join(reversed(closers))
    return list(dict.fromkeys(line[:end] + ending + line[end:] for ending in (closing, "", ":", closing + ",")))


def _blanked(text: str, index: int) -> str:
    """Return the text with one line replaced by spaces, so that no offset changes."""
    lines = re.split(r"(?<=\n)|(?<=\r)(?!\n)", text)
    lines[index] = re.sub(r"[^\r\n]", " ", lines[index])
    return "".join(lines)


def _root_at(report: Report, offset: int) -> Node | None:
    body = next((part.body for part in parts_of(report.source) if part.body.start <= offset < part.body.end), None)
    with suppress(ReadingStoppedError):
        if tree := body and parse(report, body, Size()):
            return tree.root
    return None


def _cursor_in(root: Node, offset: int) -> Cursor | None:
    for scalar, path, holder in _scalars_at(root, offset, ()):
        before, mark, after = scalar.text.partition(_MARK)
        if mark:
            return Cursor(data_of(root), path, holder, before, after, scalar.style in ("'", '"'))
    return None


def _scalars_at(node: Node, offset: int, path: Path) -> Iterator[tuple[Scalar, Path, MapNode | None]]:
    if not node.start <= offset <= node.end:
        return
    match node:
        case Scalar():
            yield node, path, None
        case ListNode(items=items):
            for index, item in enumerate(items):
                yield from _scalars_at(item, offset, (*path, index))
        case MapNode(entries=entries):
            for entry in entries:
                yield entry.key, path, node
                yield from _scalars_at(entry.value, offset, path if entry.is_merge else (*path, entry.key.text))
