"""A flow's public outputs."""

import posixpath

from flows.language.project import folders_above, is_canonical
from flows.language.toml_format.model import Flow, kind_of, read_source
from flows.language.toml_format.values import Value
from flows.language.wording import quoted


def check_outputs(flow: Flow) -> None:
    for output in flow.root["outputs"].entries:
        _read_origin(flow, output)
        _check_path(output["path"], flow.published_kinds.get(output.name))


def check_collisions(flow: Flow) -> None:
    """Report outputs whose paths collide. Only the root flow publishes, so only it is checked."""
    files: dict[str, str] = {}
    folders: dict[str, str] = {}
    for output in flow.root["outputs"].entries:
        path = output["path"].data
        if path is None or not is_canonical(path):
            continue
        above = folders_above(path)
        if other := folders.get(path) or next(filter(None, map(files.get, (*above, path))), None):
            message = f"This path collides with that of the output {quoted(other)}. Give each a place of its own."
            output["path"].error("bad-path", message)
        else:
            files[path] = output.name
            folders |= dict.fromkeys(above, output.name)


def _read_origin(flow: Flow, output: Value) -> None:
    source = read_source(flow, output["from"])
    if source is None:
        return
    if source.step is None:
        output["from"].error("bad-binding", "A public output comes from a node, not an input. Write `node.output`.")
        return
    if producer := flow.nodes[source.step].producer(source.key):
        flow.published[output.name] = producer
    if kind := kind_of(flow, source.step, source.key):
        flow.published_kinds[output.name] = kind


def _check_path(path: Value, kind: str | None) -> None:
    if path.data is None:
        return
    if not is_canonical(path.data):
        tidied = posixpath.normpath(path.data.replace("\\", "/"))
        mended = tidied if is_canonical(tidied) else None
        advice = f"Write {quoted(mended)}." if mended else "Write it as `folder/name`, with no `..` and no `/` first."
        message = f"{quoted(path.data)} is not a canonical path inside the publication root. {advice}"
        path.error("bad-path", message, mended)
    elif path.data == "." and kind == "file":
        path.error("bad-path", "Only a directory can be published as `.`. Give the file a name.")
