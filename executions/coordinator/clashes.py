"""Two steps that change one file under /flow, of which one runs on a runner. The later one fails.

A runner's changes are compared with /flow as they arrive. A step on the server writes /flow itself, so it is left a
note of what arrived while it ran, and that is compared when it ends.
"""

import fcntl
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from functools import lru_cache
from pathlib import Path

import msgspec
from django.utils import timezone

from executions.content.members import ContentError
from executions.content.mirroring import Change, Mirror, Parcel
from executions.coordinator.jobs import secrets_to_hide
from executions.files.paths import arrivals_file, flow_folder
from executions.models import Attempt, Execution
from executions.worker.programs.attempt import RunResult, with_problem
from executions.worker.programs.masking import masked_text
from executions.worker.protocol import Suspended
from flows.base.write import UNAVAILABLE, release_connection
from flows.compiled import plan_of
from flows.language.wording import listed

_ARRIVALS = msgspec.json.Decoder(tuple[datetime, list[Change]])


class ClashError(Exception):
    def __init__(self, paths: Iterable[str], outcome: str) -> None:
        super().__init__(
            f"Another step changed {listed(sorted(paths), 'and')} under /flow while this one did too. "
            f"{outcome} Let one of them need the other."
        )


@lru_cache(maxsize=8)
def mirror_of(folder: Path) -> Mirror:
    return Mirror(folder)


@contextmanager
def changing_files(execution: Execution) -> Iterator[None]:
    """Steps take turns, so that of two which have changed one file, the later always finds out."""
    release_connection()
    with (execution.own_folder / "runners.lock").open("a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def take_changes(execution: Execution, changes: list[Change], parcel: Parcel, paths: set[str]) -> None:
    """Make a runner's changes, inside `changing_files`, and add their paths to `paths`. Raises ClashError."""
    paths.update(change.path for change in changes)
    clashes = mirror_of(flow_folder(execution)).apply(changes, parcel)
    paths.difference_update(clashes)
    # Two steps may well make the same folder, or keep one that the other has deleted.
    made = [
        each for each in changes if each.path in paths and (it := each.after or each.before) and it.kind != "folder"
    ]
    for beside in execution.attempts.filter(lease_until__isnull=False, runner="") if made else ():
        with arrivals_file(beside).open("ab") as file:
            file.write(msgspec.json.encode((timezone.now(), made)) + b"\n")
    if clashes:
        raise ClashError(clashes, "That step's version stays, and this one's other files are kept.")


def with_clash(attempt: Attempt, run_result: RunResult | Suspended) -> RunResult | Suspended:
    """The result of a step on the server, which fails if it has changed what a runner delivered while it ran."""
    execution = attempt.execution
    has_runners = execution.runners or plan_of(execution.version_id).names_runners
    if not (has_runners and (note := arrivals_file(attempt)).exists()):
        return run_result
    # A result is never lost for the sake of this check.
    with suppress(*UNAVAILABLE, OSError, ContentError, msgspec.DecodeError), changing_files(execution):
        arrivals = _ARRIVALS.decode_lines(note.read_bytes())
        note.unlink()
        if not isinstance(run_result, RunResult):
            return run_result
        latest = {change.path: (at, change) for at, changes in arrivals for change in changes}
        mirror = mirror_of(flow_folder(execution))
        undone = {path: at for path, (at, change) in latest.items() if not mirror.has(change)}
        alone = {at for at in set(undone.values()) if not _others_ran_since(attempt, at)}
        if paths := [path for path, at in undone.items() if at in alone]:
            clash = str(ClashError(paths, "This step's version has replaced that one's."))
            return RunResult(with_problem(run_result.result, masked_text(clash, secrets_to_hide(execution))))
    return run_result


def _others_ran_since(attempt: Attempt, moment: datetime) -> bool:
    """Steps on the server share one folder, so among several nobody can tell which of them wrote a file."""
    others = attempt.execution.attempts.filter(runner="").exclude(confinement="").exclude(pk=attempt.pk)
    return others.exclude(finished_at__lt=moment).exists()
