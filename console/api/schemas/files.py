"""Drives, and the folders that steps write."""

from datetime import datetime
from typing import Literal

from pydantic import Field

from console.api.schemas.base import Answer


class Drive(Answer):
    name: str
    holds_executions: bool = Field(description="Whether a flow keeps its executions' folders in it.")


class FolderEntry(Answer):
    name: str
    kind: Literal["file", "folder", "other"]
    size: int
    modified_at: datetime


class Folder(Answer):
    items: list[FolderEntry]
