"""The files and directories that a start is given, wherever they come from."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from executions.artifacts.uploads import store_of_upload
from executions.content.members import Member, checked, member_holding
from executions.content.store import Content, Store
from executions.models import Artifact, Upload
from executions.paths import store_of
from flows.spec.contract import ArtifactKind, AssetKind


@dataclass(frozen=True, slots=True)
class Supply:
    kind: AssetKind
    name: str
    put_in: Callable[[Store], Content]


def from_text(text: str) -> Supply:
    return Supply("text", "", lambda store: store.put([member_holding(text.encode())]))


def from_members(kind: ArtifactKind, name: str, members: Iterable[Member]) -> Supply:
    return Supply(kind, name, lambda store: store.put(checked(members)))


def from_upload(upload: Upload) -> Supply:
    return _shared(store_of_upload(upload), upload.content, upload.name)


def from_artifact(artifact: Artifact) -> Supply:
    return _shared(store_of(artifact.execution), artifact.content, artifact.name or artifact.key)


def _shared(holder: Store, content: Content, name: str) -> Supply:
    return Supply(content.kind, name, lambda store: store.adopt(holder, content))
