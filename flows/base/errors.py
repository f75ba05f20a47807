"""The errors of actions and commands. Each message is written for the person who asked."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from flows.language.names import RESOURCE_NAME, RESOURCE_RULE

if TYPE_CHECKING:
    from flows.language.diagnostics import Diagnostic


class ActionError(Exception):
    pass


class NotFoundError(ActionError):
    """The thing does not exist, or this person may not see it. The two look the same."""


class ForbiddenError(ActionError):
    pass


class ConflictError(ActionError):
    """The thing is not in the state that the action needs."""


class TooLargeError(ActionError):
    pass


class TooOftenError(ActionError):
    def __init__(self, message: str, wait_seconds: int) -> None:
        super().__init__(message)
        self.wait_seconds = wait_seconds


class UnreachableError(ActionError):
    """Another server that the action depends on did not answer."""


class InvalidError(ActionError):
    def __init__(self, message: str, diagnostics: Sequence["Diagnostic"] = ()) -> None:
        super().__init__(message)
        self.diagnostics = diagnostics


def check_resource_name(noun: str, name: str) -> None:
    if not RESOURCE_NAME.fullmatch(name):
        raise InvalidError(f"That cannot name {'an' if noun[0] in 'aeiou' else 'a'} {noun}. {RESOURCE_RULE}")


class SettingError(Exception):
    """A SAYSO_ variable has a value that cannot be used."""


class CommandError(Exception):
    """The command could not start. Its message is printed with no traceback, and the exit code is 2."""


class NoConnectionError(CommandError):
    """A cluster's service is away, or did not let this node in."""
