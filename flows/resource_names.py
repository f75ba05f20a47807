"""Checking the name of something that an admin sets up."""

from flows.spec.names import RESOURCE_NAME
from flows.workspaces.errors import InvalidError


def check_resource_name(noun: str, name: str) -> None:
    if not RESOURCE_NAME.fullmatch(name):
        raise InvalidError(f"A {noun}'s name has up to 63 lowercase letters, digits, '.', '_' and '-'.")
