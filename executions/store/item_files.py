"""The files of a `for_each` under /flow: the list that it may read, and the results that it writes."""

import json
import posixpath
from collections.abc import Iterable

from executions.approvals.approved_files import approved_files, change_in_words
from executions.approvals.shown import mask_of
from executions.digests import digest_of
from executions.engine.fan_out import NotAListError, items_in
from executions.engine.states import State
from executions.models import Attempt
from executions.paths import flow_folder
from executions.runners.folders import open_file, write_file

MAX_LIST_BYTES = 4 * 1024 * 1024


def items_in_file(attempt: Attempt, path: str) -> tuple[str, ...]:
    name, inside = f"The file {path[:200]!r}", path.removeprefix("/flow/")
    try:
        with open_file(flow_folder(attempt.execution), inside) as file:
            content = file.read(MAX_LIST_BYTES + 1)
    except FileNotFoundError:
        raise NotAListError(f"{name} should hold the list, but there is no such regular file under /flow.") from None
    if len(content) > MAX_LIST_BYTES:
        raise NotAListError(f"{name} is over 4 MiB. List names or paths, and let each child fetch the rest.")
    # The very bytes that were read, since a program may be writing the file.
    for approved in approved_files(attempt.execution, attempt.step):
        if approved.path == posixpath.normpath(inside) and approved.digest != digest_of(content):
            raise NotAListError(change_in_words(approved))
    items, mask = items_in(content, name), mask_of(attempt.execution)
    # Every member can read the items, and a masked one would be changed data.
    if number := next((n for n, item in enumerate(items, 1) if mask.text(item) != item), None):
        raise NotAListError(
            f"{name} holds the value of a secret, in item {number}. Let the child read it in its `env`."
        )
    return items


def write_results(attempt: Attempt) -> str | None:
    """Returns the reason if they could not be written."""
    rows = attempt.items.order_by("n").values_list("value", "child__name", "state", "child__outputs")
    folder, path = flow_folder(attempt.execution), f"{attempt.step}/results.json"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        write_file(folder, path, ("[" + ",".join(_lines(rows)) + "\n]\n").encode())
    except OSError as error:
        return f"/flow/{path} could not be written: {error.strerror}."
    return None


def _lines(rows: Iterable[tuple[str, str | None, str, object]]) -> Iterable[str]:
    """The item goes in as it was read, so that its numbers stay as they were typed."""
    for item, execution, state, outputs in rows:
        rest = {"execution": execution, "state": state, "outputs": outputs if state == State.SUCCEEDED else {}}
        yield f'\n  {{"item": {item}, {json.dumps(rest, ensure_ascii=False)[1:]}'
