"""Checking the name of something that an admin sets up."""

from flows.spec.names import RESOURCE_NAME, RESOURCE_RULE
from flows.workspaces.errors import InvalidError


def check_resource_name(noun: str, name: str) -> None:
    if not RESOURCE_NAME.fullmatch(name):
        raise InvalidError(f"That cannot name a {noun}. {RESOURCE_RULE}")
