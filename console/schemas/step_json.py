"""The JSON that a step gave, a level at a time."""

from typing import Literal

from pydantic import Field

from console.schemas.base import Answer

JsonType = Literal["object", "list", "string", "number", "boolean", "null"]


class _JsonFacts(Answer):
    type: JsonType
    text: str = Field(description="Its JSON, cut to 500 characters. As text, a number keeps every digit.")
    length: int | None = Field(description="How many members an object or a list has.")


class JsonMember(_JsonFacts):
    key: str = Field(description="In a list, its place from 0.")


class JsonValue(_JsonFacts):
    members: list[JsonMember]
