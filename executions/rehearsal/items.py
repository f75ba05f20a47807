"""The passes of a `for_each` in a rehearsal. No child runs: the case says which items fail."""

from collections import defaultdict
from dataclasses import dataclass, replace

from executions.engine.changes import StartItems
from executions.engine.fan_out import inputs_for, items_in, kept_results, result_of_pass
from executions.engine.result import Failure, Result
from executions.engine.states import State
from executions.rehearsal.cases import HaltError, Turn
from flows.spec.expressions.evaluation import MAX_FILLED_TOGETHER, EvaluationError
from flows.spec.plan import FlowStep
from flows.spec.preview import Detail, Room, shortened

# Only the start of each item's inputs is kept, but all of them take time to fill in.
_MOST_GIVEN = 256_000_000


@dataclass
class _Item:
    value: str
    state: str = State.SUCCEEDED
    reason: str = ""
    final: bool = False


class Passes:
    def __init__(self, room: Room) -> None:
        self._room = room
        # By step, each with the attempt that it succeeded in.
        self._succeeded: dict[str, list[tuple[int, _Item]]] = defaultdict(list)
        self._given = 0

    def make(self, step: FlowStep, attempt: int, work: StartItems, turn: Turn) -> tuple[Result, list[Detail]]:
        """How the pass ends, and the items that it runs."""
        values = _values(step, work, turn)
        earlier = (item for passed_in, item in self._succeeded[step.id] if passed_in >= work.first_pass)
        items, details = [], []
        for number, (value, item) in enumerate(zip(values, kept_results(values, earlier), strict=True), 1):
            if item is None:
                fails = turn.result == "fail" and (number in turn.failing or not turn.failing)
                item, inputs = _run(step, work, value, (turn.comment or "Set to fail.") if fails else None)
                self._count(MAX_FILLED_TOGETHER if item.final else len(inputs), f"item {number} of step '{step.id}'")
                details.append(self._room.fact(f"Item {number}", shortened(inputs or value)))
                self._succeeded[step.id] += [(attempt, item)] if item.state == State.SUCCEEDED else []
            items.append(item)
        result = result_of_pass(items)
        return replace(result, has_acted=turn.acted) if isinstance(result, Failure) else result, details

    def _count(self, characters: int, place: str) -> None:
        if self._given > _MOST_GIVEN:
            limit = f"{_MOST_GIVEN / 1e6:g} MB"
            raise HaltError(f"Stopped at {place}, as a rehearsal gives items at most {limit} of inputs.")
        self._given += characters


def _values(step: FlowStep, work: StartItems, turn: Turn) -> tuple[str, ...]:
    if work.file is None:
        values = work.items
    elif turn.items is None:
        raise HaltError(f"Step '{step.id}' reads its list from {work.file}, so the case must give its items.")
    else:
        values = items_in(turn.items, "`items`")
    if turn.failing and max(turn.failing) > len(values):
        raise HaltError(f"Item {max(turn.failing)} of step '{step.id}' is set to fail, but it has no such item.")
    return values


def _run(step: FlowStep, work: StartItems, value: str, failure: str | None) -> tuple[_Item, str]:
    """With what its child would be given."""
    try:
        inputs = ", ".join(f"{name}={text}" for name, text in inputs_for(step, work.scope, value).items())
    except EvaluationError as error:
        return _Item(value, State.FAILED, str(error), final=True), ""
    return _Item(value, State.FAILED if failure else State.SUCCEEDED, failure or ""), inputs
