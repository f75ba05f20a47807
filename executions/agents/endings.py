"""The ways in which a model agent's run leaves its worker without an answer."""

from dataclasses import dataclass

from executions.engine.result import Failure
from executions.models import Bookmark, ToolCall
from executions.worker.protocol import Suspended
from flows.language.agents import ModelAgent


class RunFailedError(Exception):
    def __init__(self, failure: Failure) -> None:
        super().__init__(failure.reason)
        self.failure = failure


@dataclass(frozen=True)
class Pause(Suspended):
    """People must decide these calls before the run can go on."""

    agent: ModelAgent
    calls: list[ToolCall]
    bookmark: Bookmark


def fail_if(failure: Failure | None) -> None:
    if failure:
        raise RunFailedError(failure)
