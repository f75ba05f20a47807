"""The read-only folders that a step is given: its flow's own files, and those that its caller handed over.

A job names each by digest, and the worker asks its coordinator for any that it lacks. What it keeps lies in a cache for
each workspace, of which a step sees only its own entries.
"""

import io
import os
import stat
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TypeVar
from zipfile import ZipFile

from executions.content.folders import remove_tree, sync
from executions.content.members import ContentError, check_members, write_out
from executions.content.store import digest_of, members_of
from executions.engine.result import Failure
from executions.worker.leases import JOB_PREFIX, job_key
from executions.worker.programs.attempt import RunResult, system_failure
from executions.worker.programs.job import HANDED_FILES, OWN_FILES, Host, Job
from executions.worker.programs.launch import sandbox_kind

CACHE = "cache"
UNUSED_SECONDS = 31 * 24 * 60 * 60

# Given a digest, returns the zip that has it.
Fetch = Callable[[str], bytes]
Ended = TypeVar("Ended")


def cache_of(job: Job, host: Host) -> Path:
    return host.data_dir / CACHE / str(job.workspace)


def attempt_folder(job: Job, host: Host) -> Path:
    """Where entries are made before they join the cache, and where those lie that go with the attempt."""
    return cache_of(job, host) / job.key


def entry_of(job: Job, host: Host, kind: str, digest: str) -> Path:
    return cache_of(job, host) / f"{kind}-{digest.partition(':')[2]}"


def with_places(job: Job, host: Host) -> Job:
    """Say where the job's files will lie, touching nothing."""
    if not job.packs:
        return job
    # Handed files are an execution's data, and must not outlast it.
    places = {name: attempt_folder(job, host) / name for name in (OWN_FILES, HANDED_FILES) if name in job.packs}
    # With no sandbox, nothing would keep a step from changing what later executions run.
    if OWN_FILES in places and sandbox_kind(host) != "none":
        places[OWN_FILES] = entry_of(job, host, OWN_FILES, job.packs[OWN_FILES])
    return replace(job, supplies=places)


def with_supplies(job: Job, host: Host, fetch: Fetch, work: Callable[[], Ended]) -> Ended | RunResult:
    """Do the work while the files are in their places."""
    own = attempt_folder(job, host)
    try:
        for name, digest in job.packs.items():
            if not is_ready(place := job.supplies[name]):
                _unpack(fetch(digest), digest, own / "draft")
                keep(own / "draft", place, is_lasting=place.parent != own)
        return work()
    except ContentError as error:
        return RunResult(Failure(f"The step's files could not be laid out. {error}", retryable=False))
    except OSError as error:
        return RunResult(system_failure(error, ()))
    finally:
        with suppress(OSError):
            remove_tree(own)


def is_ready(entry: Path) -> bool:
    """Whether the entry is there. If so, it counts as used now, which keeps it from being cleared."""
    try:
        os.utime(entry)
    except FileNotFoundError:
        return False
    return True


def keep(draft: Path, entry: Path, *, is_lasting: bool = True) -> None:
    """Make a finished folder an entry, unless another worker was first. No program may be running in it."""
    for folder, _, names in os.walk(draft, topdown=False):
        for path in (*(Path(folder, name) for name in names), Path(folder)):
            _seal(path, syncs=is_lasting)
    # A folder that may not be written cannot be moved to another.
    draft.chmod(0o755)
    try:
        draft.rename(entry)
    except OSError:
        if not entry.is_dir():
            raise
        remove_tree(draft)
    entry.chmod(0o555)


def _seal(path: Path, *, syncs: bool) -> None:
    """Without the sync, a power cut could leave an entry of empty files, which would never be made again."""
    mode = path.lstat().st_mode
    if not (stat.S_ISREG(mode) or stat.S_ISDIR(mode)):
        return
    path.chmod(0o555 if mode & stat.S_IXUSR else 0o444)
    if syncs:
        sync(path)


def _unpack(pack: bytes, digest: str, folder: Path) -> None:
    if digest_of(pack) != digest:
        raise ContentError(f"The stored copy of {digest} no longer has that digest.")
    folder.mkdir(parents=True)
    with ZipFile(io.BytesIO(pack)) as opened:
        write_out(check_members(members_of(opened)), folder)


def clear_cache(data_dir: Path, keys_held: Callable[[], set[str]]) -> None:
    """Delete what no step has used for a month, and what attempts that were lost have left."""
    entries = list(Path(data_dir, CACHE).glob("*/*"))
    if not entries:
        return
    # After the listing: an attempt makes its folder only once it holds its lease.
    held = keys_held()
    for entry in entries:
        # Another node may be at the same entry.
        with suppress(OSError):
            if entry.name.startswith(JOB_PREFIX):
                if entry.name not in held:
                    remove_tree(entry)
            elif entry.lstat().st_mtime < time.time() - UNUSED_SECONDS:
                # Under its own name, half an entry would be taken for a whole one.
                remove_tree(entry.rename(entry.with_name(job_key(entry.name))))
