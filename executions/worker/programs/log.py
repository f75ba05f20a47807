"""An attempt's log. Everything that a step prints passes through here."""

from pathlib import Path
from typing import BinaryIO, Self

from flows.base.disk import NO_ROOM

HEAD_BYTES = 63 * 1024 * 1024
TAIL_BYTES = 1024 * 1024
_LAST_WORDS_BYTES = 4096


class Log:
    """Writes the start of the output as it comes, and holds the end back until it is known to be the end.

    The file only ever grows, since browsers follow it by byte ranges.
    """

    def __init__(self, path: Path) -> None:
        self._path = path
        # The file is made only once a step prints: a new file slows the database's next sync on the same disk.
        self._file: BinaryIO | None = None
        self._received = 0
        self._tail = bytearray()
        self._recent = b""
        self._lost = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if not self._received:
            return
        try:
            left_out = self._received - HEAD_BYTES - TAIL_BYTES
            if left_out > 0:
                self._append(remark(f"{left_out:,} bytes are left out here."))
            self._append(bytes(self._tail))
        finally:
            if self._file:
                self._file.close()

    def write(self, chunk: bytes) -> None:
        if not chunk:
            return
        room = max(HEAD_BYTES - self._received, 0)
        self._received += len(chunk)
        self._recent = (self._recent + chunk)[-_LAST_WORDS_BYTES:]
        self._append(chunk[:room])
        if len(chunk) > room:
            self._hold_back(chunk[room:])

    def last_words(self) -> str:
        """The end of the output, where a sandbox or an engine says why it gave up."""
        return self._recent.decode(errors="replace").strip()

    def _hold_back(self, chunk: bytes) -> None:
        if not self._tail:
            self._append(remark("The log is too long to follow. Its end appears when the step ends."))
        self._tail += chunk
        del self._tail[:-TAIL_BYTES]

    def _append(self, data: bytes) -> None:
        """A full disk costs part of the log. To fail the step for that would have its work done again."""
        try:
            self._file = self._file or self._path.open("ab", buffering=0)
            if self._lost:
                self._file.write(remark(f"{self._lost:,} bytes are lost here, since the disk was full."))
                self._lost = 0
            while data:
                data = data[self._file.write(data) :]
        except OSError as error:
            if error.errno not in NO_ROOM:
                raise
            self._lost += len(data)


def remark(text: str) -> bytes:
    """A line of Sayso's own, among what a step prints."""
    return f"\n[sayso: {text}]\n".encode()
