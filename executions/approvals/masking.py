"""A request as people are shown it: with secrets masked.

The stored question and copies stay as they are, since approved files are compared with them. Masking on the way out
also covers what an earlier release stored.
"""

import io
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import IO, NamedTuple

from django.utils.crypto import salted_hmac

from executions.content.store import digest_of
from executions.models import Approval, Attachment, Execution
from executions.worker.programs.masking import masked_file, masked_text
from flows.definitions.pins import secrets_within
from flows.workspaces.secrets import Values, values_since

# Any image or archive holds a shorter value by chance, and masking that would only break it.
_SHORTEST_IN_BINARY = 4
_MOST_NAMED = 5


class ShownFile(NamedTuple):
    path: str
    kind: str
    size: int
    digest: str
    masked: bool


@dataclass(frozen=True)
class Mask:
    """Hides every value that the execution's secrets have had since it started."""

    execution: Execution
    values: Values

    def text(self, text: str) -> str:
        return masked_text(text, self.values.known) if self.values.known else text

    def file(self, file: Attachment) -> ShownFile:
        secrets = self._secrets_for(file)
        size = _size_if_masked(self.execution.store.path(file.digest), secrets) if secrets else None
        # With the real digest and the rest of the file, anyone could test guesses at the secret.
        digest = file.digest if size is None and not self.values.lost else _keyed(file.digest)
        return ShownFile(file.path, file.kind, file.size if size is None else size, digest, size is not None)

    def open(self, file: Attachment) -> IO[bytes]:
        copy = self.execution.store.path(file.digest)
        if self.file(file).masked:
            return io.BytesIO(masked_file(copy.read_bytes(), self._secrets_for(file)))
        return copy.open("rb")

    def _secrets_for(self, file: Attachment) -> frozenset[str]:
        shortest = _SHORTEST_IN_BINARY if file.kind in ("image", "binary") else 0
        return frozenset(value for value in self.values.known if len(value) >= shortest)


@dataclass(frozen=True)
class ShownRequest:
    target: str
    note: str
    digest: str
    files: list[ShownFile]
    mask: Mask


def mask_of(execution: Execution) -> Mask:
    return Mask(execution, values_since(execution.workspace_id, secrets_within(execution.pins), execution.created_at))


def shown(approval: Approval) -> ShownRequest:
    mask, stored = mask_of(approval.attempt.execution), approval.all_attachments()
    target, files = mask.text(approval.target), [mask.file(file) for file in stored]
    places = ["the question"] * (target != approval.target) + [f"'{file.path}'" for file in files if file.masked]
    if len(places) > _MOST_NAMED:
        places[_MOST_NAMED - 1 :] = [f"{len(places) - _MOST_NAMED + 1} more files"]
    # The approver must know that what runs is not quite what they read.
    remark = f"A secret is shown as *** in {', '.join(places)}." if places else ""
    hides = places or (stored and mask.values.lost)
    return ShownRequest(
        target=target,
        note=" ".join(filter(None, [mask.text(approval.note), remark])),
        digest=_keyed(approval.digest) if hides else approval.digest,
        files=files,
        mask=mask,
    )


@lru_cache(maxsize=4096)
def _size_if_masked(copy: Path, secrets: frozenset[str]) -> int | None:
    """The file's size once masked, or None if it holds no secret. A copy never changes, so the answer is cached."""
    content = copy.read_bytes()
    hidden = masked_file(content, secrets)
    return None if hidden == content else len(hidden)


def _keyed(digest: str) -> str:
    return digest_of(salted_hmac("sayso.masked", digest, algorithm="sha256").digest())
