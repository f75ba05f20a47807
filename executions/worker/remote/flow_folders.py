"""A runner's copies of /flow. Each attempt has one to itself, which is kept for the execution's next step."""

import secrets
import tempfile
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from executions.content.folders import remove_tree
from executions.content.members import ContentError
from executions.content.mirroring import Listing, Mirror, Parcel, changes_between, framed_files
from executions.worker.remote.calls import MOST_PATHS

KEPT_SECONDS = 60 * 60
_MOST_KEPT = 32
# What a cut connection has to send again, unless one file is larger.
_BATCH_BYTES = 32 * 1024 * 1024

# Adds these files of the server's /flow to the parcel, and returns their digests as they are by now.
Download = Callable[[Parcel, list[str]], list[str | None]]


class FlowFolders:
    def __init__(self, folder: Path) -> None:
        self._folder, self._lock = folder, threading.Lock()
        self._all: set[Mirror] = set()
        # Each with its execution, and since when. The oldest comes first.
        self._idle: dict[Mirror, tuple[str, float]] = {}
        remove_tree(folder)
        folder.mkdir()

    def borrow(self, execution: str) -> Mirror:
        with self._lock:
            if mirror := next((each for each in reversed(self._idle) if self._idle[each][0] == execution), None):
                del self._idle[mirror]
                return mirror
            self._all.add(mirror := Mirror(self._folder / secrets.token_hex(8)))
        mirror.root.mkdir()
        return mirror

    def give_back(self, mirror: Mirror, execution: str) -> None:
        if not mirror.listing:
            self.discard(mirror)
            return
        with self._lock:
            self._idle[mirror] = execution, time.monotonic()

    def discard(self, mirror: Mirror) -> None:
        with self._lock:
            self._all.discard(mirror)
        with suppress(OSError):
            remove_tree(mirror.root)

    def tidy(self) -> None:
        with self._lock:
            too_old, too_many = time.monotonic() - KEPT_SECONDS, len(self._idle) - _MOST_KEPT
            stale = [each for n, (each, (_, since)) in enumerate(self._idle.items()) if n < too_many or since < too_old]
            for mirror in stale:
                del self._idle[mirror]
        for mirror in stale:
            self.discard(mirror)

    def lay_out(self, mirror: Mirror, wanted: Listing, download: Download) -> Listing:
        """Make the folder as the server's is, and return what it then holds. Raises ContentError or OSError."""
        try:
            return self._lay_out(mirror, dict(wanted), download)
        except (ContentError, PermissionError):
            # An earlier step may have left a folder that cannot be written, or two names for one file.
            remove_tree(mirror.root)
            mirror.root.mkdir()
            return self._lay_out(mirror, dict(wanted), download)

    def _lay_out(self, mirror: Mirror, wanted: Listing, download: Download) -> Listing:
        held = mirror.scan()
        if not (changes := changes_between(held, wanted)):
            return held
        paths: dict[str, list[str]] = defaultdict(list)
        for change in changes:
            if digest := change.new_content:
                paths[digest].append(change.path)
        with tempfile.TemporaryFile(dir=self._folder) as file:
            parcel = Parcel(file)
            self._add_what_is_here(parcel, set(paths))
            _download(parcel, [same[0] for digest, same in paths.items() if digest not in parcel], wanted, download)
            # These were to share the content of a file that has changed meanwhile.
            rest = [path for digest, same in paths.items() if digest not in parcel for path in same[1:]]
            _download(parcel, rest, wanted, download)
            mirror.apply(changes_between(held, wanted), parcel)
        if changes_between(held := mirror.scan(), wanted):
            raise ContentError("The runner's disk did not keep them as they were sent. It must tell `A` from `a`.")
        return held

    def _add_what_is_here(self, parcel: Parcel, digests: set[str]) -> None:
        """A step may be changing the file, but the parcel goes by the digest of what it was really given."""
        with self._lock:
            mirrors = list(self._all)
        for mirror in mirrors:
            here = {state.content: path for path, state in mirror.listing.items() if state.content in digests}
            digests.difference_update(parcel.add(framed_files(mirror.root, here.values())))
            if not digests:
                return


def _download(parcel: Parcel, paths: list[str], wanted: Listing, download: Download) -> None:
    """A step on another machine may be writing /flow, so `wanted` is brought in line with what arrives."""
    for batch in _batches({path: wanted[path].size for path in paths}):
        for path, digest in zip(batch, download(parcel, batch), strict=True):
            if digest is None:
                del wanted[path]
            else:
                wanted[path] = replace(wanted[path], content=digest)


def _batches(sizes: Mapping[str, int]) -> Iterator[list[str]]:
    batch, total = list[str](), 0
    for path, size in sizes.items():
        if batch and (len(batch) == MOST_PATHS or total + size > _BATCH_BYTES):
            yield batch
            batch, total = [], 0
        batch.append(path)
        total += size
    if batch:
        yield batch
