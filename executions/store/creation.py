"""Making the row of a new execution, root or child."""

import os
from collections.abc import Mapping
from datetime import datetime

from django.db.models import QuerySet

from executions.content.store import digest_of
from executions.engine.opening import business_key, key_of
from executions.engine.snapshot import Snapshot
from executions.engine.states import State
from executions.files.drives import reserve_for_executions
from executions.files.paths import flow_folder
from executions.models import Execution, UniqueKey
from executions.models.attempts import callers_of
from executions.models.executions import Hold
from executions.notifications.outbox import base_url, page_url
from executions.store.indexing import index_execution
from flows.base import rows
from flows.base.errors import ConflictError, InvalidError
from flows.base.rows import prepared
from flows.base.write import reserve
from flows.compiled import plan_of
from flows.definitions.inputs import complete_inputs
from flows.definitions.values import fix_values
from flows.definitions.versions import archived_notice
from flows.language.expressions.evaluation import EvaluationError
from flows.language.expressions.tree import Template
from flows.language.names import new_execution_name
from flows.language.plan import Plan
from flows.models import Definition


class AlreadyStartedError(ConflictError):
    def __init__(self, first: Execution, key: str) -> None:
        super().__init__(f"The flow has one execution for each key, and {first.name} already has the key '{key}'.")
        self.first = first


def create_execution(execution: Execution, inputs: Mapping[str, str]) -> None:
    """Check the inputs, then name and save the row. It starts when a transition first opens it."""
    plan = plan_of(execution.version_id)
    [(name, archived_at, paused_by)] = _standing_of(execution.flow_id)
    # A child was pinned when its root started, and an execution that has started goes on to its end.
    if archived_at and not execution.parent_attempt_id:
        raise ConflictError(f"{archived_notice('Flow', name)} Unarchive it to start it.")
    if paused_by and not execution.held:
        hold_for_flow(execution)
    execution.inputs = complete_inputs(plan, inputs)
    if not execution.parent_attempt_id:
        fixed = fix_values(execution.workspace_id, execution.pins, execution.inputs)
        execution.variables, execution.environment_secrets, execution.runners = fixed
    execution.step_counts = {State.PENDING.value: len(plan.steps)}
    if plan.drive:
        reserve_for_executions(execution.workspace_id, plan.drive)
    while not (execution.name and reserve(execution.name)) or _is_taken(execution):
        execution.name = new_execution_name(plan.name)
    execution.starter = execution.started_by.username
    execution.url = page_url(execution.workspace, "executions", execution.name) if base_url() else ""
    if plan.concurrency:
        execution.obeys_concurrency = not _caller_holds_place(execution, _key_of(plan, execution))
    # Last, so that nothing refuses the start once it has the key.
    unique_key = _take_unique_key(plan.unique_key, execution) if plan.unique_key else None
    rows.insert(execution)
    if unique_key:
        unique_key.execution = execution
        unique_key.save(update_fields=["execution"])
    if not execution.is_ask:
        index_execution(execution, unique_key.key if unique_key else "")


def hold_for_flow(execution: Execution) -> bool:
    """Mark the execution as held if its flow is paused. With the flow locked, no resume can miss it."""
    paused = Definition.objects.select_for_update(no_key=True).filter(pk=execution.flow_id, paused_by__isnull=False)
    if name := paused.values_list("name", flat=True).first():
        execution.held, execution.reason = Hold.FLOW, f"Held: the flow '{name}' is paused."
    return bool(name)


@prepared
def _standing_of(flow_id: int) -> QuerySet[Definition, tuple[str, datetime | None, int | None]]:
    return Definition.objects.filter(pk=flow_id).values_list("name", "archived_at", "paused_by")


def _caller_holds_place(execution: Execution, key: str) -> bool:
    """Through a child, a flow can call an earlier version of itself. That must not queue behind its caller."""
    callers = (call.execution for call in callers_of(execution) if call.execution.flow_id == execution.flow_id)
    return any(caller.queue_entries.filter(key=digest_of(key)).exists() for caller in callers)


def _before_beginning(execution: Execution) -> Snapshot:
    """What a key can read."""
    return Snapshot(
        name="", inputs=execution.inputs, variables=execution.variables, steps={}, started_by=execution.starter
    )


def _key_of(plan: Plan, execution: Execution) -> str:
    try:
        return key_of(plan, _before_beginning(execution))
    except EvaluationError as error:
        raise InvalidError(f"The key of `concurrency` cannot be computed. {error}") from None


def _take_unique_key(template: Template, execution: Execution) -> UniqueKey:
    """Of two starts at once, the second waits here until the first has committed, and then finds its row."""
    try:
        key = business_key(template, _before_beginning(execution))
    except EvaluationError as error:
        raise InvalidError(str(error)) from None
    taken, _ = UniqueKey.objects.get_or_create(flow_id=execution.flow_id, key=key)
    if taken.execution and not _takes_over(execution, taken.execution):
        raise AlreadyStartedError(taken.execution, key)
    return taken


def _takes_over(child: Execution, holder: Execution) -> bool:
    """A step that tries its child again gives the key to the new one, as the old one cannot be retried by itself."""
    call, earlier = child.parent_attempt, holder.parent_attempt
    if not (call and earlier) or holder.state == State.SUCCEEDED:
        return False
    return (earlier.execution_id, earlier.step) == (call.execution_id, call.step) and earlier.n < call.n


def _is_taken(execution: Execution) -> bool:
    """Six hex digits collide after a few thousand runs, and a deleted execution leaves its folder in a named drive."""
    folder = flow_folder(execution) if plan_of(execution.version_id).drive else execution.own_folder
    return bool(_namesakes(execution.workspace_id, execution.name)) or os.path.lexists(folder)


@prepared
def _namesakes(workspace_id: int, name: str) -> QuerySet[Execution, tuple[int]]:
    return Execution.objects.filter(workspace=workspace_id, name=name).values_list("pk")
