"""What all request and answer bodies share."""

from typing import Generic, TypeVar

from pydantic import BaseModel, ConfigDict

T = TypeVar("T")


class Body(BaseModel):
    # A misspelt field would otherwise be dropped in silence.
    model_config = ConfigDict(extra="forbid")


class Answer(BaseModel):
    model_config = ConfigDict(from_attributes=True, json_schema_serialization_defaults_required=True)


class Page(Answer, Generic[T]):
    items: list[T]
    next: str | None
