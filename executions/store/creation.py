"""Making the row of a new execution, root or child."""

import os
from collections.abc import Mapping

from django.conf import settings

from executions.drives import reserve_for_executions
from executions.engine.states import State
from executions.links import page_url
from executions.models import Execution
from executions.paths import flow_folder, own_folder
from flows.compiled import plan_of
from flows.inputs import complete_inputs
from flows.spec.names import new_execution_name


def create_execution(execution: Execution, inputs: Mapping[str, str]) -> None:
    """Check the inputs, then name and save the row. It starts when a transition first opens it."""
    plan = plan_of(execution.version_id)
    execution.inputs = complete_inputs(plan, inputs)
    execution.step_counts = {State.PENDING.value: len(plan.steps)}
    if plan.drive:
        reserve_for_executions(execution.workspace_id, plan.drive)
    while not execution.name or _is_taken(execution):
        execution.name = new_execution_name(plan.name)
    execution.starter = execution.started_by.username
    execution.url = page_url(execution.workspace, "executions", execution.name) if settings.BASE_URL else ""
    execution.save(force_insert=True)


def _is_taken(execution: Execution) -> bool:
    """Six hex digits collide after a few thousand runs, and a deleted execution leaves its folder in a named drive."""
    namesakes = Execution.objects.filter(workspace_id=execution.workspace_id, name=execution.name)
    folder = flow_folder(execution) if plan_of(execution.version_id).drive else own_folder(execution)
    return namesakes.exists() or os.path.lexists(folder)
