"""One commit for all that workers have to record at the same moment, with one transition for each execution.

The steps of a wide flow start and end together. This way they also share one decision of the engine.
"""

import threading
from collections.abc import Callable, Iterable
from queue import SimpleQueue
from typing import Any, NamedTuple, TypeVar

from django.conf import settings

from executions.coordinator.slots import paced
from executions.engine.events import EngineEvent
from executions.models import Execution
from executions.store.transition import Transition, compile_pinned, open_transition
from flows.base.fault_points import fault_point
from flows.base.write import write

Answer = TypeVar("Answer")


class _Part(NamedTuple):
    execution_id: int
    before: Callable[[Transition], Iterable[EngineEvent]]
    after: Callable[[Transition], Any]
    # Gets its answer, or its error.
    outcome: SimpleQueue[Any]


# So that a server with very many slots does not hold the database for long.
_MOST_PARTS = 32

_lock = threading.Lock()
# SQLite has one writer, so a workspace's parts wait together. PostgreSQL has many, and there an execution's do.
_waiting: dict[int, list[_Part]] = {}


def in_shared_transition(
    execution: Execution,
    after: Callable[[Transition], Answer],
    before: Callable[[Transition], Iterable[EngineEvent]] = lambda _: (),
) -> Answer:
    """Apply the engine events that `before` gives, then call `after`, and return its answer once that is committed.

    Every caller's `before` comes first, so a claim sees the results that arrive with it. Either function may run on
    another thread, and again after a rollback.
    """
    compile_pinned(execution.pins)
    own = _Part(execution.pk, before, after, SimpleQueue())
    line = execution.pk if settings.CLUSTER else execution.workspace_id
    with _lock:
        _waiting.setdefault(line, []).append(own)
    fault_point("batch: joined")
    with paced(execution.workspace_id):
        while batch := _next_batch(line, own):
            _commit(batch)
    outcome: Answer | BaseException = own.outcome.get()
    if isinstance(outcome, BaseException):
        raise outcome
    return outcome


def _next_batch(line: int, own: _Part) -> list[_Part]:
    """The oldest parts, for as long as the caller's own is among those that wait."""
    with _lock:
        if own not in _waiting.get(line, ()):
            return []
        parts = _waiting.pop(line)
        if rest := parts[_MOST_PARTS:]:
            _waiting[line] = rest
        return parts[:_MOST_PARTS]


def _commit(batch: list[_Part]) -> None:
    by_execution: dict[int, list[_Part]] = {}
    for part in batch:
        by_execution.setdefault(part.execution_id, []).append(part)
    try:
        with write(alone=False):
            answers = [pair for parts in by_execution.values() for pair in _record(parts)]
    except BaseException as error:
        if len(batch) == 1:
            batch[0].outcome.put(error)
            return
        # One part's fault must not fail the others.
        for part in batch:
            _commit([part])
    else:
        for part, answer in answers:
            part.outcome.put(answer)


def _record(parts: list[_Part]) -> list[tuple[_Part, Any]]:
    transition = open_transition(parts[0].execution_id)
    if events := [event for part in parts for event in part.before(transition)]:
        transition.apply(*events)
    answers = [(part, part.after(transition)) for part in parts]
    transition.save()
    return answers
