"""What the client raises. Each message is written for a person."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sayso_client.operations import Answer


class SaysoError(Exception):
    pass


class UnreachableError(SaysoError):
    """The server did not answer, or cannot work for now."""


class RefusedError(SaysoError):
    """The server answered with an error."""

    def __init__(self, message: str, status: int) -> None:
        super().__init__(message, status)
        self.status = status

    def __str__(self) -> str:
        return str(self.args[0])


class NotApprovedError(SaysoError):
    """A function that requires approval was not called."""

    def __init__(self, answer: "Answer") -> None:
        super().__init__(answer)
        self.answer = answer

    def __str__(self) -> str:
        return self.answer.reason
