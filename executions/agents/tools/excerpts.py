"""Keeping a tool's result small enough for a model to read."""

from executions.runners.supervision import Sink

MAX_RESULT_BYTES = 32 * 1024
# What a tool takes of a longer text. It leaves room for the tool's own words, so that nothing is cut twice.
KEPT_BYTES = MAX_RESULT_BYTES - 512
_HALF = KEPT_BYTES // 2


class Excerpt:
    """The start and the end of a stream, which it can also pass on whole."""

    def __init__(self, copy_to: Sink | None = None) -> None:
        self._copy_to = copy_to
        self._head = self._tail = b""
        self._size = 0

    def write(self, chunk: bytes) -> None:
        room = _HALF - len(self._head)
        self._head += chunk[:room]
        self._tail = (self._tail + chunk[room:])[-_HALF:]
        self._size += len(chunk)
        if self._copy_to:
            self._copy_to(chunk)

    def last_words(self) -> str:
        return self.text().strip()

    def text(self) -> str:
        left_out = self._size - KEPT_BYTES
        gap = f"\n[{left_out:,} bytes are left out here.]\n" if left_out > 0 else ""
        return (self._head + gap.encode() + self._tail).decode(errors="replace")


def excerpt_of(text: str) -> str:
    if len(data := text.encode()) <= MAX_RESULT_BYTES:
        return text
    excerpt = Excerpt()
    excerpt.write(data)
    return excerpt.text()
