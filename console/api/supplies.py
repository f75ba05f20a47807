"""The inputs of a start, with each reference to a file or a directory looked up."""

from collections.abc import Mapping
from typing import Any

from pydantic import TypeAdapter, ValidationError

from console.api.schemas.artifacts import Reference, UploadReference
from console.json_text import input_texts
from executions.actions.access import access_artifact
from executions.artifacts.supplies import Supply, from_artifact, from_upload
from executions.artifacts.uploads import access_upload
from flows.workspaces.errors import InvalidError
from flows.workspaces.models import Member

_REFERENCE = TypeAdapter[Reference](Reference)


def inputs_of(member: Member, given: Mapping[str, Any]) -> dict[str, str | Supply]:
    files = {key: supply_of(member, _reference(key, value)) for key, value in given.items() if isinstance(value, dict)}
    return {**input_texts({key: value for key, value in given.items() if key not in files}), **files}


def supply_of(member: Member, reference: Reference) -> Supply:
    if isinstance(reference, UploadReference):
        return from_upload(access_upload(member.workspace, reference.upload))
    return from_artifact(access_artifact(member, reference.artifact))


def _reference(key: str, value: dict[str, Any]) -> Reference:
    try:
        return _REFERENCE.validate_python(value)
    except ValidationError:
        raise InvalidError(
            f"The input {key[:64]!r} must be text, a number, a boolean, or an object with only `upload` or `artifact`. "
            "Send other JSON as a string."
        ) from None
