"""Parents and children. Neither locks the other: one leaves a wake-up, and the other then reads its row."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace

from django.db.models import Q, QuerySet
from django.utils import timezone

from executions.engine.events import Abandoned, AttemptEnded, AttemptUnderWay, Cancel, EngineEvent
from executions.engine.result import Failure, Result, Success, timed_out
from executions.engine.states import ENDED, UNDER_WAY, State
from executions.models import Attempt, Execution, Item, Wakeup
from executions.models.attempts import call_by_id, callers_of
from executions.models.snapshots import steps_of
from executions.runtime.dispatch import Task, dispatch
from executions.runtime.tracing import traceparent_of
from executions.store.creation import create_execution
from executions.store.handed_files import hand_files
from flows.base import rows
from flows.base.rows import prepared
from flows.compiled import plan_of
from flows.definitions.pins import pinned
from flows.language.plan import FlowStep
from flows.models import Version
from flows.workspaces.models import User, Workspace


def wake(execution_id: int) -> None:
    rows.insert(rows.new(Wakeup, execution_id=execution_id))
    dispatch(Task.WAKE_EXECUTION, execution_id)


def create_child(attempt: Attempt, step: FlowStep, inputs: Mapping[str, str]) -> Execution:
    parent = attempt.execution
    version_id = pinned(parent.pins, step)
    child = rows.new(
        Execution,
        workspace=rows.fetch(Workspace, parent.workspace_id),
        flow_id=_flow_of(version_id)[0][0],
        version_id=version_id,
        started_by=rows.fetch(User, parent.started_by_id),
        trigger_kind=parent.trigger_kind,
        trigger_name=parent.trigger_name,
        scheduled_at=parent.scheduled_at,
        parent_attempt=attempt,
        depth=parent.depth + 1,
        behind_approval=parent.behind_approval or step.id in plan_of(parent.version_id).behind_approval,
        pins=parent.pins,
        variables=parent.variables,
        environment_secrets=parent.environment_secrets,
        runners=parent.runners,
        handed_files=hand_files(attempt, step),
        traceparent=traceparent_of(attempt),
    )
    create_execution(child, inputs)
    return child


def wake_parent(child: Execution) -> None:
    if child.parent_attempt_id:
        wake(call_by_id(child.parent_attempt_id).execution_id)


@prepared
def _flow_of(version_id: int) -> QuerySet[Version, tuple[int]]:
    return Version.objects.filter(pk=version_id).values_list("definition_id")


def descendants_of(calls: QuerySet[Attempt]) -> QuerySet[Execution]:
    """The children of these attempts, and theirs, which is as deep as flows go."""
    inner_calls = Attempt.objects.filter(execution__parent_attempt__in=calls)
    return Execution.objects.filter(Q(parent_attempt__in=calls) | Q(parent_attempt__in=inner_calls))


def wake_abandoned(execution: Execution) -> None:
    """Wake the abandoned children of a cancelled execution, which ends the handlers that they still run."""
    if any(plan_of(execution.version_id).steps_of(FlowStep)):
        unfinished = descendants_of(execution.attempts.filter(item=0)).filter(finished_at=None).exclude(abandoned="")
        for child_id in unfinished.values_list("pk", flat=True):
            wake(child_id)


def family_events(execution: Execution) -> list[EngineEvent]:
    """Engine events from relatives. Each transition reads them first, so an abandoned child starts nothing."""
    if execution.state in ENDED:
        return []
    let_go = abandonment(execution, callers_of(execution))
    events: list[EngineEvent] = [let_go] if let_go else []
    plan = plan_of(execution.version_id)
    calls = {step.id: step for step in plan.steps_of(FlowStep) if not step.for_each}
    if not calls or isinstance(let_go, Cancel):
        return events
    steps, now = steps_of(execution), timezone.now()
    for child in _awaited_children(execution.pk, set(calls)):
        call = child.parent_attempt
        assert call
        due_at = steps[call.step].due_at
        events.append(_child_event(child, call, calls[call.step], is_late=due_at is not None and due_at <= now))
    return events


@prepared
def _awaited_children(execution_id: int, steps: set[str]) -> QuerySet[Execution]:
    open_calls = Attempt.objects.filter(execution=execution_id, item=0, step__in=steps, state__in=UNDER_WAY)
    return Execution.objects.filter(parent_attempt__in=open_calls).select_related("parent_attempt").order_by("pk")


def abandonment(execution: Execution, callers: Iterable[Attempt]) -> Abandoned | Cancel | None:
    """The engine event that a child has yet to apply, if a caller above it was cancelled or has stopped waiting."""
    found, is_within_handler, limits = None, False, []
    for call in callers:
        caller, plan = call.execution, plan_of(call.execution.version_id)
        if caller.state == State.CANCELLED and not caller.abandoned:
            return Cancel(f"{caller.name} no longer waits for it. Stopped: the execution was cancelled.")
        if call.state in ENDED and not (found or is_within_handler):
            # A call that fails while its child is under way has timed out.
            timed_out = call.state == State.FAILED or caller.timed_out_at is not None
            found = Abandoned(f"{caller.name} no longer waits for it. {call.reason}", timed_out)
        is_within_handler |= plan.by_id[call.step].is_handler
        limits.append(plan.timeout_seconds)
    return (
        replace(found, seconds=min(filter(None, limits), default=None)) if found and not execution.abandoned else None
    )


def _child_event(child: Execution, call: Attempt, step: FlowStep, *, is_late: bool) -> EngineEvent:
    if is_late and _has_acted(call):
        return AttemptEnded(call.step, call.n, replace(timed_out(step.timeout_seconds or 0), has_acted=True))
    if child.state in ENDED:
        result = result_of(child)
        if isinstance(result, Failure) and result.retryable:
            result = replace(result, has_acted=_has_acted(call))
        return AttemptEnded(call.step, call.n, result)
    if child.state == State.WAITING:
        return AttemptUnderWay(call.step, call.n, State.WAITING, "Waiting on its child execution.")
    return AttemptUnderWay(call.step, call.n, State.RUNNING)


def _has_acted(call: Attempt) -> bool:
    # A claim takes this lock too, so no step can start between this look and the end of the call.
    rows.fetch(Attempt, call.pk, lock=True)
    return bool(those_that_acted(Attempt.objects.filter(pk=call.pk)))


def those_that_acted(calls: QuerySet[Attempt]) -> set[int]:
    """The ids of the calls' children in or below which a step that runs only once has started, or is about to."""
    family = descendants_of(calls)
    begun = Attempt.objects.filter(execution__in=family, started_at__isnull=False).values_list("execution", "step")
    steps = defaultdict(set)
    for execution_id, step_id in begun.distinct():
        steps[execution_id].add(step_id)
    columns = ("pk", "parent_attempt__execution", "version_id", "behind_approval", "state")
    members = {row[0]: row[1:] for row in family.values_list(*columns)}
    acted = set()
    for pk, (parent_id, version_id, is_behind, state) in members.items():
        plan = plan_of(version_id)
        # The handlers of one that is still under way run even after its call has ended.
        counted = [*(plan.by_id[each] for each in steps[pk]), *(plan.handlers if state in UNDER_WAY else ())]
        if any(plan.runs_once(step, is_behind) for step in counted):
            acted.add(parent_id if parent_id in members else pk)
    return acted


def result_of(child: Execution) -> Result:
    if child.state == State.SUCCEEDED:
        return Success(child.outputs)
    if child.state == State.CANCELLED:
        return Failure(f"{child.name} was cancelled. {child.reason}", retryable=False)
    steps = steps_of(child).values()
    # With no step at fault, it is the flow's outputs that could not be filled in.
    is_final = any(step.final for step in steps) or (all(step.is_done for step in steps) and not child.timed_out_at)
    # A `for_each` may try its other items again, but running the whole child again would repeat these too.
    is_final = is_final or Item.objects.filter(attempt__execution=child, final=True).exists()
    return Failure(f"{child.name} failed. {child.reason}", retryable=not is_final)
