"""One transition for all that workers have to record of an execution at the same moment.

The steps of a wide flow start and end together. This way they share one commit, and one decision of the engine.
"""

import threading
from collections.abc import Callable, Iterable
from concurrent.futures import Future
from typing import Any, NamedTuple, TypeVar

from executions.coordinator.slots import paced
from executions.engine.events import EngineEvent
from executions.models import Execution
from executions.store.transition import Transition, begin_transition
from flows.base.fault_points import fault_point

Answer = TypeVar("Answer")


class _Part(NamedTuple):
    before: Callable[[Transition], Iterable[EngineEvent]]
    after: Callable[[Transition], Any]
    answer: Future[Any]


_lock = threading.Lock()
# By execution.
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
    own = _Part(before, after, Future())
    with _lock:
        _waiting.setdefault(execution.pk, []).append(own)
    fault_point("batch: joined")
    with paced(execution.workspace_id):
        with _lock:
            batch = _waiting.pop(execution.pk) if own in _waiting.get(execution.pk, ()) else []
        if batch:
            _commit(execution.pk, batch)
    answer: Answer = own.answer.result()
    return answer


def _commit(execution_id: int, batch: list[_Part]) -> None:
    try:
        with begin_transition(execution_id) as transition:
            if events := [event for part in batch for event in part.before(transition)]:
                transition.apply(*events)
            answers = [part.after(transition) for part in batch]
    except BaseException as error:
        if len(batch) == 1:
            batch[0].answer.set_exception(error)
            return
        # One part's fault must not fail the others.
        for part in batch:
            _commit(execution_id, [part])
    else:
        for part, answer in zip(batch, answers, strict=True):
            part.answer.set_result(answer)
