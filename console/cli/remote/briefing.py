"""What the inbox shows beside a request: the evidence, its files, and what runs if it is approved."""

from collections.abc import Iterator

from console.cli.excerpts import detail_lines, file_lines, labelled
from console.cli.remote.client import Client, route
from console.cli.terminal import Json, show
from flows.spec.preview import Detail, Piece

_MARGIN = "  "


def show_briefing(client: Client, approval: Json) -> None:
    briefing = client.get(route("approvals", approval["name"], "briefing"))
    _show_values("Inputs", briefing["inputs"])
    for earlier in briefing["evidence"]:
        _show_values(f"Outputs of {earlier['step']}", earlier["outputs"])
        if earlier["has_answer"]:
            path = route("flow-executions", approval["execution"], "steps", earlier["step"], "answer")
            _show_text(f"Answer of {earlier['step']}", client.download(path, attempt=earlier["attempt"]), "text")
    if approval["cannot_open_files_reason"]:
        show(f"\n{approval['cannot_open_files_reason']}", "yellow")
    for file in approval["files"]:
        if approval["can_open_files"] and file["kind"] not in ("image", "binary"):
            content = client.download(route("approvals", approval["name"], "files", file["path"]))
            _show_text(file["path"], content, file["kind"])
    for step in briefing["consequences"]:
        flow = f" of {step['flow']}" if step["level"] else ""
        show(f"\nAfter it: {step['step']}{flow}", "cyan")
        provisos = (_MARGIN + each for each in _provisos(step))
        show("\n".join([*provisos, *detail_lines(map(_detail, step["details"]), _MARGIN)]))
    if briefing["has_more_consequences"]:
        show("\nMore steps follow than are shown.", "red")
    if briefing["masked"]:
        show("\nA secret is shown as *** in these values. Steps get the real text.", "yellow")


def _show_values(heading: str, values: dict[str, str]) -> None:
    if values:
        show(f"\n{heading}", "cyan")
        show("\n".join(line for name, value in values.items() for line in labelled(name, value, _MARGIN)))


def _show_text(heading: str, content: bytes, kind: str) -> None:
    show(f"\n{heading}", "cyan")
    for line, colour in file_lines(content, kind, "in the inbox."):
        show(_MARGIN + line, colour)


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
