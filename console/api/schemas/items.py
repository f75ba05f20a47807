"""The items of a step with `for_each`."""

from datetime import datetime

from pydantic import Field

from console.api.paging import Paging
from console.api.schemas.base import Answer
from executions.engine.states import State


class ItemFilter(Paging):
    attempt: int | None = Field(None, ge=1, lt=2**31, description="The last if left out.")
    state: list[State] = Field([], description="Any of these.")


class Item(Answer):
    n: int = Field(description="Its place in the list, from 1. As a `cursor`, it gives the items after it.")
    item: str = Field(description="Compact JSON, cut to 500 characters. `results.json` has all of it.")
    state: State
    reason: str
    execution: str | None = Field(description="Its child, once that has been started.")
    is_kept: bool = Field(description="Its result comes from an earlier attempt.")
    started_at: datetime | None
    finished_at: datetime | None
    outputs: dict[str, str]
