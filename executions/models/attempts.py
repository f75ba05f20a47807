"""Attempts at steps, the drives that they use, and the items of a `for_each`."""

from django.conf import settings
from django.db import models
from django.db.models import Index, Q, QuerySet, UniqueConstraint

from executions.engine.states import State
from executions.models.executions import Execution
from flows.base.rows import prepared
from flows.language.plan import Step
from flows.workspaces.models import Workspace

_CALL_COLUMNS = (
    *("state", "reason", "step", "n"),
    *(
        f"execution__{each}"
        for each in ("name", "state", "flow", "version", "parent_attempt", "timed_out_at", "abandoned", "paused_by")
    ),
)


class Attempt(models.Model):
    execution = models.ForeignKey(Execution, models.CASCADE, related_name="attempts", db_index=False)
    step = models.TextField()
    n = models.PositiveIntegerField()
    # 0 for the step's own attempt. Otherwise it runs the program for this item of that attempt's `for_each`.
    item = models.PositiveIntegerField(default=0)
    name = models.TextField(blank=True)
    state = models.CharField(max_length=16)
    reason = models.TextField(blank=True)
    outputs = models.JSONField(default=dict)
    # Its `StepJson`, if it gave any.
    json = models.JSONField(null=True)
    queued_at = models.DateTimeField()
    started_at = models.DateTimeField(null=True)
    finished_at = models.DateTimeField(null=True)

    # Set from the claim until the program has ended, which can be after the attempt was cancelled.
    lease_token = models.CharField(max_length=32, blank=True)
    lease_until = models.DateTimeField(null=True)
    node = models.TextField(blank=True)
    # The label of the runners that may take it, and the name of the one that did. Both are empty on the server.
    label = models.CharField(max_length=63, blank=True)
    runner = models.CharField(max_length=63, blank=True)
    # The lease's token, until the runner has delivered its result. That can be after the lease was lost.
    runner_token = models.CharField(max_length=32, null=True)
    confinement = models.CharField(max_length=16, blank=True)
    command = models.JSONField(default=list)
    # The values that its program's templates, or its items' inputs, read.
    scope = models.JSONField(default=dict)
    feedback = models.TextField(blank=True)
    # The attempts, by step, whose artifacts came with the feedback.
    feedback_from = models.JSONField(null=True)
    # What it returned under a contract, if that was accepted.
    report = models.JSONField(null=True)

    class Meta:
        constraints = (UniqueConstraint(fields=["execution", "item", "step", "n"], name="one_attempt_a_number"),)
        indexes = (
            Index(fields=["queued_at"], condition=Q(state="Pending"), name="attempts_queued"),
            Index(fields=["lease_until"], condition=Q(lease_until__isnull=False), name="attempts_leased"),
            Index(fields=["runner_token"], condition=Q(runner_token__isnull=False), name="attempts_on_runners"),
        )


class Drive(models.Model):
    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="drives")
    name = models.CharField(max_length=63)
    holds_executions = models.BooleanField(default=False)
    writers = models.ManyToManyField(Attempt, related_name="+")
    # The last flow that could write it in a version that no admin saved, unless an admin has vouched for it since.
    unvouched_writer = models.CharField(max_length=63, blank=True)
    # The names of the secrets that its executions' folders may hold. Those folders outlast the executions' rows.
    secrets = models.JSONField(default=list)

    class Meta:
        constraints = (UniqueConstraint(fields=["workspace", "name"], name="one_drive_a_name"),)


class Item(models.Model):
    """One item in one pass over a list. Only the transitions of the step's own execution write it."""

    attempt = models.ForeignKey(Attempt, models.CASCADE, related_name="items", db_index=False)
    # Its place in the list, from 1.
    n = models.PositiveIntegerField()
    state = models.CharField(max_length=16, default=State.PENDING.value)
    # Once it has started, one of these does its work.
    child = models.ForeignKey(Execution, models.CASCADE, null=True, related_name="+")
    run = models.ForeignKey(Attempt, models.CASCADE, null=True, related_name="+")
    # Its result comes from an earlier pass.
    is_kept = models.BooleanField(default=False)
    final = models.BooleanField(default=False)
    # The time before which a server has asked not to get its request again.
    retry_at = models.DateTimeField(null=True)
    reason = models.TextField(blank=True)
    # The item, as compact JSON.
    value = models.TextField()
    # Tells it from the items of its pass that have the same value, from 0.
    copy = models.PositiveIntegerField(default=0)

    class Meta:
        constraints = (UniqueConstraint(fields=["attempt", "n"], name="one_item_a_number"),)
        indexes = (Index(fields=["attempt", "state", "n"], name="items_by_state"),)


def label_for(execution: Execution, step: Step) -> str:
    """The label of the runners on which the step runs, or empty. `sayso run` has none, and runs every step itself."""
    if not (step.runner or execution.runners) or settings.REACHED_FROM == "terminal":
        return ""
    return next(iter(step.labels(execution.inputs, execution.runners)), "")


def pass_of(run: Attempt) -> Attempt:
    """The step's own attempt, given one that runs an item of it."""
    [found] = _own_attempt(run.execution_id, run.step, run.n)
    found.execution = run.execution
    return found


@prepared
def _own_attempt(execution_id: int, step: str, n: int) -> QuerySet[Attempt]:
    return Attempt.objects.filter(execution=execution_id, item=0, step=step, n=n)


def callers_of(execution: Execution) -> list[Attempt]:
    """The attempt that started it, then the one that started that attempt's execution, up to the root."""
    calls, attempt_id = [], execution.parent_attempt_id
    while attempt_id:
        calls.append(call := call_by_id(attempt_id))
        attempt_id = call.execution.parent_attempt_id
    return calls


def call_by_id(attempt_id: int) -> Attempt:
    """An attempt that started a child, with the few columns of it and its execution that the child reads."""
    return _calls_by_id(attempt_id)[0]


@prepared
def _calls_by_id(attempt_id: int) -> QuerySet[Attempt]:
    return Attempt.objects.select_related("execution").only(*_CALL_COLUMNS).filter(pk=attempt_id)
