"""What the inbox shows beside a request, as lines for the terminal: the evidence, its files, and what runs after it."""

from collections.abc import Callable, Iterator

from console.cli.excerpts import Line, detail_lines, file_lines, labelled
from console.cli.terminal import Json
from flows.spec.preview import Detail, Piece

_MARGIN = "  "

# Gives some content, and where a person finds the whole of it.
Reader = Callable[[Json], tuple[bytes, str]]


def briefing_lines(approval: Json, briefing: Json, read_answer: Reader, read_file: Reader) -> Iterator[Line]:
    """Takes both in the API's shape. The readers take an item of the `evidence`, and one of the `files`."""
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
        flow = f" of {step['flow']}" if step["level"] else ""
        yield f"\nAfter it: {step['step']}{flow}", "cyan"
        yield from ((_MARGIN + proviso, None) for proviso in _provisos(step))
        yield from ((line, None) for line in detail_lines(map(_detail, step["details"]), _MARGIN))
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


def _provisos(step: Json) -> Iterator[str]:
    if step["when"]:
        yield f"Only if {' '.join(step['when'].split())}"
    if step["only_on_failure"]:
        yield "Only if a step before it fails" + (", or you deny." if step["even_if_denied"] else ".")
    elif step["even_if_denied"]:
        yield "Whether you approve or deny."
    if step["also_needs"]:
        yield f"Only after the approval of {', '.join(step['also_needs'])} too."


def _detail(data: Json) -> Detail:
    return Detail(data["label"], [[Piece(**piece) for piece in word] for word in data["words"]])
