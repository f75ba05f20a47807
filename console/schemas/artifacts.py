"""Uploads, artifacts, drives, and the folders that steps write."""

from datetime import datetime
from typing import Literal

from pydantic import Field

from console.schemas.base import Answer, Body
from executions.content.display import Display
from executions.models import ArtifactRole
from flows.language.contract import ArtifactKind


class Upload(Answer):
    upload: str = Field(description='Give `{"upload": this}` as an input or as the `worktree` of a start.')
    kind: ArtifactKind
    name: str
    size: int
    digest: str
    expires_at: datetime = Field(description="Until then it can start any number of executions.")


class UploadReference(Body):
    upload: str


class ArtifactReference(Body):
    """Any artifact of the workspace. Run again passes those of `spec.assets` and `spec.worktree` this way."""

    artifact: int = Field(ge=1, lt=2**63)


Reference = UploadReference | ArtifactReference


class Artifact(Answer):
    """A stored file or directory, which never changes. Editors read it under `artifacts/{id}/…`."""

    id: int
    role: ArtifactRole = Field(description="An `output` was declared; a `supplemental` one was added by the result.")
    key: str = Field(description="The input's or the output's key, or a supplemental artifact's path.")
    name: str = Field(description="For something given at the start, what it was called.")
    kind: ArtifactKind
    size: int = Field(description="In bytes. For a directory, of its zip.")
    digest: str
    display: Display | None = Field(description="How a file is best shown. Null for a directory.")


class Published(Answer):
    key: str
    description: str
    path: str = Field(description="Where it lies under the execution's `artifacts/`. `.` is all of that.")
    artifact: Artifact


class Report(Answer):
    """The result that an attempt returned, word for word, once it was accepted."""

    status: Literal["complete", "restart", "blocked"]
    outcome: str
    summary: str
    feedback: str


class Entry(Answer):
    name: str
    kind: Literal["file", "folder"]
    size: int
    display: Display | None = Field(description="Null for a folder.")


class Entries(Answer):
    items: list[Entry] = Field(description="The first 1,000, by name.")
    has_more: bool


class FileChange(Answer):
    path: str = Field(description="Inside the directory, or `.` for an artifact that is a file.")
    change: Literal["added", "removed", "changed"]
    diff: str | None = Field(description="Unified hunks. Null for what is not text, or is too long to compare.")


class FileChanges(Answer):
    items: list[FileChange] = Field(description="The first 100, by path. Empty if the two are the same.")
    has_more: bool


class Drive(Answer):
    name: str
    holds_executions: bool = Field(description="Whether a flow keeps its executions' folders in it.")
    guarded: bool = Field(
        description="A flow with a protected secret mounts it, so only admins' versions can write it."
    )
    unvouched_writer: str | None = Field(
        description="The last flow that could write it in a version that no admin saved, since an admin vouched for it."
    )


class FolderEntry(Answer):
    name: str
    kind: Literal["file", "folder", "other"]
    size: int
    modified_at: datetime


class Folder(Answer):
    items: list[FolderEntry]
