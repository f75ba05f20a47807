"""Parents and children. Neither locks the other: one leaves a wake-up, and the other then reads its row."""

from collections.abc import Mapping

from executions.dispatch import Task, dispatch
from executions.engine.news import AttemptEnded, AttemptUnderWay, Cancel, News
from executions.engine.result import Failure, Result, Success
from executions.engine.states import ENDED, UNDER_WAY, State
from executions.models import Attempt, Execution, Item, Wakeup
from executions.store.creation import create_execution
from executions.store.snapshots import steps_of
from flows.compiled import plan_of
from flows.models import Version
from flows.pins import pinned
from flows.spec.plan import FlowStep


def wake(execution_id: int) -> None:
    Wakeup.objects.create(execution_id=execution_id)
    dispatch(Task.WAKE_EXECUTION, execution_id)


def start_child(attempt: Attempt, step: FlowStep, inputs: Mapping[str, str]) -> Execution:
    parent = attempt.execution
    version_id = pinned(parent.pins, step)
    child = Execution(
        workspace=parent.workspace,
        flow_id=Version.objects.values_list("definition_id", flat=True).get(pk=version_id),
        version_id=version_id,
        started_by=parent.started_by,
        trigger_kind=parent.trigger_kind,
        trigger_name=parent.trigger_name,
        parent_attempt=attempt,
        depth=parent.depth + 1,
        pins=parent.pins,
    )
    create_execution(child, inputs)
    wake(child.pk)
    return child


def wake_parent(child: Execution) -> None:
    if child.parent_attempt_id:
        wake(Attempt.objects.values_list("execution_id", flat=True).get(pk=child.parent_attempt_id))


def family_news(execution: Execution) -> list[News]:
    """Read at the start of every transition, so that a child starts nothing once any ancestor has let go of it."""
    if execution.state in ENDED:
        return []
    if reason := _abandonment(execution):
        return [Cancel(reason)]
    calls = [step.id for step in plan_of(execution.version_id).steps_of(FlowStep) if not step.for_each]
    if not calls:
        return []
    open_calls = execution.attempts.filter(step__in=calls, state__in=UNDER_WAY)
    children = Execution.objects.filter(parent_attempt__in=open_calls).select_related("parent_attempt")
    return [_child_news(child) for child in children.order_by("parent_attempt")]


def _abandonment(execution: Execution) -> str | None:
    attempt_id = execution.parent_attempt_id
    while attempt_id:
        columns = ("state", "reason", "execution__name", "execution__parent_attempt_id")
        state, reason, name, attempt_id = Attempt.objects.values_list(*columns).get(pk=attempt_id)
        if state in ENDED:
            return f"{name} no longer waits for it. {reason}"
    return None


def _child_news(child: Execution) -> News:
    attempt = child.parent_attempt
    assert attempt
    if child.state in ENDED:
        return AttemptEnded(attempt.step, attempt.n, result_of(child))
    if child.state == State.WAITING:
        return AttemptUnderWay(attempt.step, attempt.n, State.WAITING, "Waiting on its child execution.")
    return AttemptUnderWay(attempt.step, attempt.n, State.RUNNING)


def result_of(child: Execution) -> Result:
    if child.state == State.SUCCEEDED:
        return Success(child.outputs)
    if child.state == State.CANCELLED:
        return Failure(f"{child.name} was cancelled. {child.reason}", retryable=False)
    # A `for_each` may try its other items again, but running the whole child again would repeat these too.
    final_items = Item.objects.filter(attempt__execution=child, final=True)
    is_final = any(step.final for step in steps_of(child).values()) or final_items.exists()
    return Failure(f"{child.name} failed. {child.reason}", retryable=not is_final)
