"""A step's JSON as the engine holds it: whole if it is small, and else the few values that the flow reads."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from executions.engine.stored_form import Key, StoredForm
from flows.language.expressions.functions import length
from flows.language.expressions.tree import LENGTH, as_keys
from flows.language.raw_json import Picker, value_of

MAX_JSON_BYTES = 32 * 1024 * 1024
# What one step's JSON may add to its execution's row.
SMALL_BYTES = 4096
_MOST_READ_BYTES = 2 * MAX_JSON_BYTES

# Gives the content that the execution has stored under a digest.
Load = Callable[[str], bytes]


@dataclass(frozen=True, slots=True, kw_only=True)
class StepJson:
    """All the JSON here is compact. A `read` is a path, such as `.lines.0`, as `Plan.json_reads` gives it."""

    size: int
    # The document itself, or else its digest.
    text: str = ""
    digest: str = ""
    # By read: a small value, or the digest of a large one. They only save loading the document.
    values: Mapping[str, str] = field(default_factory=dict)
    parts: Mapping[str, str] = field(default_factory=dict)
    # Whether a secret was masked in it. A value that holds a mask is then for the record, and nothing may use it.
    is_masked: bool = False

    @classmethod
    def whole(cls, compact: bytes, *, is_masked: bool = False) -> "StepJson":
        return cls(size=len(compact), text=compact.decode(), is_masked=is_masked)

    def content(self, load: Load) -> bytes:
        return load(self.digest) if self.digest else self.text.encode()

    def at(self, read: str, load: Load) -> bytes:
        """Raises ValueError if the JSON is too deep to be read."""
        if read in self.values:
            return self.values[read].encode()
        if read in self.parts:
            return load(self.parts[read])
        return _picked(Picker(self.content(load)), read, self.is_masked)


JSON_FORM = StoredForm(
    StepJson, "StepJson", Key("size", always=True), *map(Key, ("text", "digest", "values", "parts", "is_masked"))
)
JSON_KEY = Key("json", encode=JSON_FORM.encode, decode=JSON_FORM.decode)


def kept_json(
    compact: bytes, reads: Iterable[str], put: Callable[[bytes], str], *, is_masked: bool = False
) -> StepJson:
    """Store what is large through `put`, which returns its digest. Raises ValueError past a limit."""
    if len(compact) <= SMALL_BYTES:
        return StepJson.whole(compact, is_masked=is_masked)
    digest, values, parts, room = put(compact), {}, {}, SMALL_BYTES
    for read, value in _each_picked(compact, reads, is_masked):
        # A digest takes more room than a short value.
        if len(value) <= max(room, len(digest)):
            values[read], room = value.decode(), room - len(value)
        elif read:
            parts[read] = put(value)
    return StepJson(size=len(compact), digest=digest, values=values, parts=parts, is_masked=is_masked)


def _each_picked(compact: bytes, reads: Iterable[str], is_masked: bool) -> Iterator[tuple[str, bytes]]:
    picker, total = Picker(compact), 0
    for read in reads:
        value = _picked(picker, read, is_masked)
        if (total := total + len(value)) > _MOST_READ_BYTES:
            raise ValueError("The values that the flow reads from it add up to more than 64 MiB. Read fewer.")
        yield read, value


def _picked(picker: Picker, read: str, is_masked: bool) -> bytes:
    keys = as_keys(read.removesuffix(LENGTH).split(".")[1:])
    if read.endswith(LENGTH) and (members := picker.members_at(keys)) is not None:
        return b"%d" % len(members)
    value = picker.at(keys)
    if read.endswith(LENGTH) and (counted := value_of(value)) is not None:
        # A list keeps its length when it is masked. A text does not, so its length is masked too.
        return b'"***"' if is_masked and value.startswith(b'"') and b"***" in value else length(counted).encode()
    return value
