"""Hiding secrets in what a step prints, however the stream is cut into chunks."""

import json
import re
from base64 import b64encode
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import lru_cache
from urllib.parse import quote, quote_plus

MASK = b"***"
# A shorter secret or line of one, such as the `no` of a settings file, is as likely to be ordinary text.
TELLING_LENGTH = 8
_CHUNK_BYTES = 1024 * 1024
_BASE64_LINE = 76
# Programs in Go, such as Terraform and kubectl, escape these in JSON.
_GO_ESCAPES = {ord(char): f"\\u{ord(char):04x}" for char in "<>&"}


class Masker:
    """Passes a stream on, holding back only an end that could still turn out to be the start of a secret.

    A step could spell a secret out by watching which ends are held. So for those of them that are `withheld` from it,
    the end of an unfinished line is held whatever it says.
    """

    def __init__(
        self,
        secrets: Collection[str],
        sink: Callable[[bytes], None],
        withheld: Collection[str] = (),
        encoding: str = "utf-8",
        covered: int = 0,
    ) -> None:
        self._needles, unknown = _needles_of(secrets, encoding), _needles_of(withheld, encoding)
        self._mask = MASK.decode().encode(encoding)
        self._known = self._needles - unknown
        self._always_held = max(map(len, unknown), default=1) - 1
        self._sink = sink
        self._held = b""
        # How many of the held bytes a mask already stands for. They are kept, as another secret may overlap them.
        self.covered = covered

    @property
    def held_bytes(self) -> int:
        """Another masker can go on from here, given these last bytes again and `covered`."""
        return len(self._held)

    def write(self, chunk: bytes) -> None:
        text = self._held + chunk
        blind_start = max(text.rfind(b"\n") + 1, text.rfind(b"\r") + 1, len(text) - self._always_held)
        self._pass_on(text, min([blind_start, *(_possible_start(text, needle) for needle in self._known)]))

    def finish(self) -> None:
        self._pass_on(self._held, len(self._held))

    def _pass_on(self, text: bytes, until: int) -> None:
        pieces, done = [], self.covered
        for start, end in sorted(span for needle in self._needles for span in _spans(text, needle)):
            if start >= until:
                break
            if start >= done:
                pieces += [text[done:start], self._mask]
            done = max(done, end)
        self._held, self.covered = text[until:], max(done - until, 0)
        self._sink(b"".join([*pieces, text[done:until]]))


def masked(data: bytes, secrets: Collection[str], encoding: str = "utf-8") -> bytes:
    result = bytearray()
    masker = Masker(secrets, result.extend, encoding=encoding)
    for start in range(0, len(data), _CHUNK_BYTES):
        masker.write(data[start : start + _CHUNK_BYTES])
    masker.finish()
    return bytes(result)


def masked_text(text: str, secrets: Collection[str]) -> str:
    return masked(text.encode(), secrets).decode()


def masker_for(secrets: Collection[str]) -> Callable[[bytes], bytes]:
    """Like `masked`, for very many short texts of which few hold a secret."""
    pattern = re.compile(b"|".join(map(re.escape, _needles_of(secrets, "utf-8"))) or b"(?!)")
    return lru_cache(maxsize=256)(lambda text: masked(text, secrets) if pattern.search(text) else text)


def masked_file(content: bytes, secrets: Collection[str]) -> bytes:
    """Mask a file in each encoding that Sayso shows as text. A file that two programs wrote can mix them."""
    for encoding in ("utf-16-le", "utf-16-be", "utf-8"):
        content = masked(content, secrets, encoding)
    return content


def holds_a_secret(chunks: Iterable[bytes], secrets: Collection[str]) -> bool:
    """Only a whole secret counts, and no short one: a line of a key file may well be in other files too."""
    long = [whole for secret in secrets if len(whole := secret.strip()) >= TELLING_LENGTH]
    needles = {form.encode() for secret in long for form in (secret, *_encoded_forms(secret))}
    text, longest = b"", max(map(len, needles), default=0)
    for chunk in chunks if needles else ():
        text = text[-longest:] + chunk
        if any(needle in text for needle in needles):
            return True
    return False


def _needles_of(secrets: Collection[str], encoding: str) -> set[bytes]:
    return {part.encode(encoding) for secret in secrets for part in _parts_of(secret)}


def _parts_of(secret: str) -> set[str]:
    """The whole secret, with either kind of line break, and each line that is long enough to give something away."""
    lines = secret.strip().splitlines()
    telling = {line for line in map(str.strip, lines) if len(line) >= TELLING_LENGTH and any(map(str.isalnum, line))}
    whole = secret.strip()
    encoded = _encoded_forms(whole) if len(whole) >= TELLING_LENGTH else ()
    return telling.union(encoded, (whole, "\n".join(lines), "\r\n".join(lines))) - {""}


def _encoded_forms(secret: str) -> Iterator[str]:
    """A secret as tools write it into a plan, a manifest, an address or a shell's trace."""
    in_json = json.dumps(secret, ensure_ascii=False)[1:-1]
    yield from (in_json, in_json.translate(_GO_ESCAPES), json.dumps(secret)[1:-1])
    yield from (quote(secret, safe=""), quote_plus(secret), secret.replace("'", "'\\''"))
    data = secret.encode()
    yield (alone := b64encode(data).decode())
    # The `base64` command breaks its lines.
    certain = alone[: len(data) * 4 // 3]
    lines = (certain[start : start + _BASE64_LINE] for start in range(0, len(certain), _BASE64_LINE))
    yield "\n".join(lines)
    # Inside longer text, as in `user:password`, it can begin at any of three places. Its neighbours change both ends.
    for before, skipped in enumerate((0, 2, 3)):
        yield b64encode(bytes(before) + data).decode()[skipped : (before + len(data)) * 4 // 3]


def _spans(text: bytes, needle: bytes) -> Iterator[tuple[int, int]]:
    start = text.find(needle)
    while start >= 0:
        yield start, start + len(needle)
        start = text.find(needle, start + 1)


def _possible_start(text: bytes, needle: bytes) -> int:
    """Where the longest unfinished occurrence begins; the text's length if there is none."""
    view = memoryview(text)
    start = text.find(needle[:1], max(len(text) - len(needle) + 1, 0))
    while start >= 0 and not needle.startswith(view[start:]):
        start = text.find(needle[:1], start + 1)
    return len(text) if start < 0 else start
