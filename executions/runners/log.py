"""An attempt's log. Everything that a step prints passes through here."""

from functools import cached_property
from pathlib import Path
from typing import BinaryIO, Self

HEAD_BYTES = 63 * 1024 * 1024
TAIL_BYTES = 1024 * 1024
_LAST_WORDS_BYTES = 4096


class Log:
    """Writes the start of the output as it comes, and holds the end back until it is known to be the end.

    The file only ever grows, since browsers follow it by byte ranges.
    """

    def __init__(self, path: Path) -> None:
        self._path = path
        self._received = 0
        self._tail = bytearray()
        self._recent = b""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if not self._received:
            return
        with self._file:
            left_out = self._received - HEAD_BYTES - TAIL_BYTES
            if left_out > 0:
                self._note(f"{left_out:,} bytes are left out here.")
            self._file.write(self._tail)

    @cached_property
    def _file(self) -> BinaryIO:
        # Not made for a step that prints nothing: a new file slows the database's next sync on the same disk.
        return self._path.open("ab")

    def write(self, chunk: bytes) -> None:
        if not chunk:
            return
        room = max(HEAD_BYTES - self._received, 0)
        self._received += len(chunk)
        self._recent = (self._recent + chunk)[-_LAST_WORDS_BYTES:]
        self._file.write(chunk[:room])
        if len(chunk) > room:
            self._hold_back(chunk[room:])
        self._file.flush()

    def last_words(self) -> str:
        """The end of the output, where a sandbox or an engine says why it gave up."""
        return self._recent.decode(errors="replace").strip()

    def _hold_back(self, chunk: bytes) -> None:
        if not self._tail:
            self._note("The log is too long to follow. Its end appears when the step ends.")
        self._tail += chunk
        del self._tail[:-TAIL_BYTES]

    def _note(self, text: str) -> None:
        self._file.write(f"\n[sayso: {text}]\n".encode())
