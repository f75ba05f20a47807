"""What the bodies of requests and answers share: base classes, pages, times and model usage."""

from datetime import UTC, datetime
from typing import Annotated, Generic, TypeVar

from ninja import Schema
from ninja.params.models import ParamModel
from pydantic import AfterValidator, AwareDatetime, BaseModel, ConfigDict, Field

T = TypeVar("T")
# Bounded, since a time at the very edge of the calendar has no equivalent in UTC. PostgreSQL takes only some offsets.
Moment = Annotated[
    AwareDatetime,
    Field(ge=datetime(1, 1, 2, tzinfo=UTC), le=datetime(9999, 12, 30, tzinfo=UTC)),
    AfterValidator(lambda moment: moment.astimezone(UTC)),
]


# Each model is built when it is first used, those that ninja makes for a route too. That saves 5 MB.
_NINJA_BASES: list[type[BaseModel]] = [Schema, *ParamModel.__subclasses__()]
for _base in _NINJA_BASES:
    _base.model_config["defer_build"] = True


class Body(BaseModel):
    # A misspelt field would otherwise be dropped in silence.
    model_config = ConfigDict(extra="forbid", defer_build=True)


class Answer(BaseModel):
    model_config = ConfigDict(from_attributes=True, json_schema_serialization_defaults_required=True, defer_build=True)


class Page(Answer, Generic[T]):
    items: list[T]
    next: str | None


class Usage(Answer):
    requests: int
    input_tokens: int
    output_tokens: int
    usd: float | None = Field(description="The cost of the requests that have a price. Null if only others were made.")
    estimated_requests: int = Field(description="How many have an estimate of their tokens: under way, or unreported.")
    unpriced_requests: int = Field(description="How many went to a model with no known price, and so add no cost.")


class FlowUsage(Answer):
    since: datetime
    executions: int = Field(description="How many were started since then.")
    usage: Usage = Field(description="Theirs, with that of their children.")
