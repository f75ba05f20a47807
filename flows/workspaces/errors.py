"""Why an action was not carried out. Each message is written for the person who asked."""

from collections.abc import Sequence

from flows.spec.diagnostics import Diagnostic


class ActionError(Exception):
    pass


class NotFoundError(ActionError):
    """It does not exist, or not for this person: the two look the same."""


class ForbiddenError(ActionError):
    pass


class ConflictError(ActionError):
    """It is not in the state that the action needs."""


class TooLargeError(ActionError):
    pass


class TooOftenError(ActionError):
    def __init__(self, message: str, wait_seconds: int) -> None:
        super().__init__(message)
        self.wait_seconds = wait_seconds


class UnreachableError(ActionError):
    """Another server that the action depends on did not answer."""


class InvalidError(ActionError):
    def __init__(self, message: str, diagnostics: Sequence[Diagnostic] = ()) -> None:
        super().__init__(message)
        self.diagnostics = diagnostics
