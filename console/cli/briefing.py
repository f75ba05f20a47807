"""An approval request as lines for the terminal: its evidence, its files, and what runs after it."""

from collections.abc import Callable, Iterator

from console.cli.terminal import Json
from executions.content.display import decoded
from flows.language.preview import consequence_lines, consequence_title, labelled

_MARGIN = "  "

# Returns some content, and where a person finds the whole of it.
Reader = Callable[[Json], tuple[bytes, str]]

_MOST_LINES, _MOST_DIFF_LINES, _LONGEST_LINE = 200, 2000, 1000
_DIFF_COLOURS = {"+": "green", "-": "red", "@": "cyan"}

# A line's text and its colour.
Line = tuple[str, str | None]


def briefing_lines(approval: Json, briefing: Json, read_answer: Reader, read_file: Reader) -> Iterator[Line]:
    """The request and its briefing are in the API's shape. The readers take an item of `evidence` and of `files`."""
    yield from _values("Inputs", briefing["inputs"])
    for earlier in briefing["evidence"]:
        yield from _values(f"Outputs of {earlier['step']}", earlier["outputs"])
        if earlier["has_answer"]:
            yield f"\nAnswer of {earlier['step']}", "cyan"
            yield from _text(*read_answer(earlier), "text")
    if approval["cannot_open_files_reason"]:
        yield f"\n{approval['cannot_open_files_reason']}", "yellow"
    # Diffs come last, where they have not scrolled away.
    for file in sorted(approval["files"], key=lambda file: file["kind"] == "diff"):
        yield f"\n{file['path']} ({file['size']:,} bytes)", "cyan"
        if approval["can_open_files"] and file["kind"] not in ("image", "binary"):
            yield from _text(*read_file(file), file["kind"])
    for step in briefing["consequences"]:
        yield f"\n{consequence_title(step)}", "cyan"
        yield from ((line, None) for line in consequence_lines(step, _MARGIN))
    if briefing["has_more_consequences"]:
        yield "\nMore steps follow than are shown.", "red"
    if briefing["masked"]:
        yield "\nA secret is shown as *** in these values. Steps get the real text.", "yellow"


def _values(heading: str, values: dict[str, str]) -> Iterator[Line]:
    if values:
        yield f"\n{heading}", "cyan"
        yield from ((line, None) for name, value in values.items() for line in labelled(name, value, _MARGIN))


def _text(content: bytes, place: str, kind: str) -> Iterator[Line]:
    return ((_MARGIN + line, colour) for line, colour in file_lines(content, kind, place))


def file_lines(content: bytes, kind: str, place: str) -> Iterator[Line]:
    """Show the start of a file. `place` says where a person finds the whole file."""
    lines, is_diff = decoded(content).splitlines(), kind == "diff"
    shown = [line[:_LONGEST_LINE] for line in lines[: _MOST_DIFF_LINES if is_diff else _MOST_LINES]]
    yield from ((line, _DIFF_COLOURS.get(line[:1]) if is_diff else None) for line in shown)
    if shown != lines:
        yield f"This is not all of it: long lines and the end are cut. The whole file is {place}", "red"
