"""A step's work and a request's files, as lines for the terminal."""

from collections.abc import Iterable, Iterator

from executions.content.display import decoded
from flows.spec.preview import Detail, text_of

_MOST_LINES, _MOST_DIFF_LINES, _LONGEST_LINE = 200, 2000, 1000
_DIFF_COLOURS = {"+": "green", "-": "red", "@": "cyan"}

# With its colour.
Line = tuple[str, str | None]


def labelled(label: str, text: str, margin: str) -> Iterator[str]:
    """Several lines go below the label, so that none can pass for a label itself."""
    first, *others = text.strip("\n").split("\n")
    yield f"{margin}{label}:" + ("" if others else f" {first}")
    yield from (f"{margin}  {line}" for line in (first, *others) if others)


def detail_lines(details: Iterable[Detail], margin: str) -> Iterator[str]:
    for detail in details:
        yield from labelled(detail.label, text_of(detail), margin)


def file_lines(content: bytes, kind: str, place: str) -> Iterator[Line]:
    """`place` says where the whole of it is."""
    lines, is_diff = decoded(content).splitlines(), kind == "diff"
    shown = [line[:_LONGEST_LINE] for line in lines[: _MOST_DIFF_LINES if is_diff else _MOST_LINES]]
    yield from ((line, _DIFF_COLOURS.get(line[:1]) if is_diff else None) for line in shown)
    if shown != lines:
        yield f"This is not all of it: long lines and the end are cut. The whole file is {place}", "red"
