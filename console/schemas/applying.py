"""Applying a folder of flows and agents, and letting a service account vouch for them."""

from typing import Literal

from pydantic import Field

from console.schemas.base import Answer, Body
from console.schemas.definitions import Definition, DraftBody, Flow
from console.schemas.rehearsals import Backtest
from flows.definitions.applying import Action

MOST_DOCUMENTS = 1000


class AppliedDocument(DraftBody):
    kind: Literal["Flow", "Agent"]
    path: str = Field("", max_length=1000, description="Its file, from the top of the repository.")


class ApplyBody(Body):
    documents: list[AppliedDocument] = Field(min_length=1, max_length=MOST_DOCUMENTS)
    origin: str = Field("", description="A name for the repository, which then manages these flows and agents.")
    prune: bool = Field(False, description="Archive what the origin applied before and no longer has.")
    dry_run: bool = Field(False, description="Store nothing, and add diffs and backtests to the answer.")
    as_account: str = Field("", description="For a dry run: check it as this service account would be.")
    commit: str = Field("", max_length=100)
    author: str = Field("", max_length=300)


class FileDiff(Answer):
    path: str
    diff: str | None = Field(description="Unified, with no file header. Null for what is not text, or is too large.")


class AppliedChange(Answer):
    kind: Literal["Flow", "Agent"]
    name: str
    action: Action
    version: int
    overwrites: int | None = Field(description="A version that was saved outside the origin, and is now replaced.")
    weakenings: list[str]
    warnings: list[str]
    diffs: list[FileDiff]
    backtest: Backtest | None


class Applied(Answer):
    changes: list[AppliedChange]
    items: list[Flow | Definition] = Field(description="Each document as it is now. Empty for a dry run.")


class VouchingRights(Body):
    flows: list[str] = Field([], max_length=MOST_DOCUMENTS)
    agents: list[str] = Field([], max_length=MOST_DOCUMENTS)
