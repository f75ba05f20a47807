"""Drives, and the folders that steps write."""

from datetime import datetime
from typing import Literal

from pydantic import Field

from console.api.schemas.base import Answer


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
