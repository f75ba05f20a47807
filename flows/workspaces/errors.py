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


class InvalidError(ActionError):
    def __init__(self, message: str, diagnostics: Sequence[Diagnostic] = ()) -> None:
        super().__init__(message)
        self.diagnostics = diagnostics
