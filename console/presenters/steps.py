"""An execution's steps, with their attempts."""

from collections import defaultdict
from functools import cache, partial
from typing import Any, assert_never

from django.conf import settings
from django.db.models import Count, Max, Q, QuerySet

from console.presenters.items import item_counts
from console.presenters.rounds import restarts
from console.schemas.executions import Attempt, Pause, Phase, Step, StepRetry
from executions import models
from executions.engine.snapshot import Snapshot
from executions.engine.states import BROKEN, ENDED, State
from executions.engine.step_json import JSON_FORM
from executions.models.usage import Usage, total, usage_of_attempt
from executions.worker.leases import leases
from flows.base.rows import prepared
from flows.compiled import plan_of
from flows.language.plan import AgentStep, ApprovalStep, FlowStep, GateStep, RunStep, SleepStep, WaitEventStep
from flows.language.plan import Step as PlannedStep
from flows.workspaces.runners import runner_labels

_DERIVED = {"usage", "artifacts", "result", "items", "pauses", "sent_back", "stopping", "backs_off", "json_bytes"}
_COLUMNS = ("pk", "step", "lease_until", "report", "json", *(Attempt.model_fields.keys() - _DERIVED))


def steps(
    execution: models.Execution,
    snapshot: Snapshot,
    used: dict[int, Usage],
    artifacts: dict[int | None, list[models.Artifact]],
) -> dict[str, Step]:
    items, pauses, sent_back = item_counts(execution), _pauses(execution), restarts(execution)
    plan = plan_of(execution.version_id)
    attempts: dict[str, list[dict[str, Any]]] = defaultdict(list)
    why_queued, busy_calls = cache(partial(_why_queued, execution)), cache(partial(_busy_calls, execution))
    for values in _attempts(execution.pk):
        row: dict[str, Any] = dict(zip(_COLUMNS, values, strict=True))
        pk, row["result"] = row["pk"], row["report"]
        if row["state"] == State.PENDING and not row["reason"]:
            row["reason"] = why_queued(row["label"])
        planned, row["stopping"] = plan.by_id[row["step"]], row["state"] in ENDED and bool(row["lease_until"])
        if row["state"] in BROKEN and isinstance(planned, FlowStep):
            row["stopping"] = pk in busy_calls()
        elif row["state"] in BROKEN and planned.for_each:
            row["stopping"] = execution.attempts.filter(step=planned.id, n=row["n"], lease_until__isnull=False).exists()
        related = {"usage": used.get(pk), "artifacts": artifacts[pk], "items": items.get(pk), "pauses": pauses[pk]}
        attempts[row["step"]].append(row | related | {"sent_back": pk in sent_back} | _json_size(row))
    shown = {}
    for step_id, step in snapshot.steps.items():
        planned = plan.by_id[step_id]
        most = plan.most_retries(planned, execution.behind_approval)
        retry = StepRetry(max=most, backoff_seconds=planned.retry.backoff_seconds)
        _mark_backoffs(attempts[step_id], retry, step.state)
        shown[step_id] = Step(
            state=step.state,
            reason=step.reason,
            blocked=step.is_blocked,
            excused=step.is_excused,
            due_at=step.due_at,
            retry=retry,
            phase=_phase(planned),
            outputs=step.outputs,
            masked=sorted(step.masked),
            attempts=attempts[step_id],
            usage=total(attempt["usage"] for attempt in attempts[step_id]),
        )
    return shown


def item_attempt(run: models.Attempt) -> Attempt:
    row = {name: getattr(run, name) for name in _COLUMNS}
    return Attempt.model_validate(
        row
        | _json_size(row)
        | {"reason": run.reason or (_why_queued(run.execution, run.label) if run.state == State.PENDING else "")}
        | {"usage": usage_of_attempt(run), "pauses": _pauses(run.execution, run.item)[run.pk]}
        | {"stopping": run.state in ENDED and bool(run.lease_until)}
        | {"artifacts": [], "result": None, "items": None, "sent_back": False, "backs_off": False}
    )


def _json_size(row: dict[str, Any]) -> dict[str, int | None]:
    return {"json_bytes": JSON_FORM.decode(row["json"]).size if row["json"] else None}


def _phase(step: PlannedStep) -> Phase:
    match step:
        case RunStep() | AgentStep() | GateStep():
            return "running"
        case ApprovalStep():
            return "person"
        case WaitEventStep():
            return "event"
        case SleepStep():
            return "sleep"
        case FlowStep():
            return "child"
        case _:
            assert_never(step)


def _mark_backoffs(attempts: list[dict[str, Any]], retry: StepRetry, step_state: State) -> None:
    failures = 0
    for attempt in attempts:
        # After the last retry, a gap is the wait for a person's Retry, which starts the count afresh.
        failures = (failures + 1) % (retry.max + 1) if attempt["state"] == State.FAILED else 0
        is_followed = attempt is not attempts[-1] or step_state == State.RUNNING
        attempt["backs_off"] = failures > 0 and retry.backoff_seconds > 0 and is_followed


def _why_queued(execution: models.Execution, label: str) -> str:
    """Say why an attempt is still queued, revealing nothing of other workspaces' work."""
    if label:
        is_online = label in runner_labels(execution.workspace_id, only_online=True)
        return f"Waiting for a runner with the label '{label}'" + (" to take it." if is_online else ". None is online.")
    if leases.closing and not settings.CLUSTER:
        return "Waiting for the server, which is stopping, to start again."
    count = len(_running_in(execution.workspace_id))
    return "Waiting for a free slot." + (f" This workspace is using {count}." if count else "")


def _busy_calls(execution: models.Execution) -> set[int]:
    """The ids of the workspace's attempts below which a program runs, in a child or a child's child."""
    return {pk for callers in _running_in(execution.workspace_id) for pk in callers if pk}


def _running_in(workspace_id: int) -> list[list[int | None]]:
    """For each of the workspace's running attempts, the ids of the attempts one and two calls above it."""
    # Given the workspace, SQLite would go through its whole history. Those that run are few, and have an index.
    return [callers for workspace, *callers in _running() if workspace == workspace_id]


def _pauses(execution: models.Execution, item: int = 0) -> dict[int, list[Pause]]:
    """Return each attempt's waits for decisions on tool calls. Calls that were asked about together make one wait."""
    found: dict[int, list[Pause]] = defaultdict(list)
    if any(plan_of(execution.version_id).steps_of(AgentStep)):
        requests = models.Approval.objects.filter(
            attempt__execution=execution, attempt__item=item, kind=models.ApprovalKind.TOOL_CALL
        )
        together = requests.values_list("attempt_id", "created_at").order_by("created_at")
        undecided = Count("pk", filter=Q(closed_at=None))
        for attempt_id, began, last, still_open in together.annotate(last=Max("closed_at"), still_open=undecided):
            found[attempt_id].append(Pause(began_at=began, ended_at=None if still_open else last))
    return found


@prepared
def _attempts(execution_id: int) -> QuerySet[models.Attempt, Any]:
    return models.Attempt.objects.filter(execution=execution_id, item=0).order_by("n").values_list(*_COLUMNS)


@prepared
def _running() -> QuerySet[models.Attempt, Any]:
    caller = "execution__parent_attempt"
    running = models.Attempt.objects.filter(lease_until__isnull=False)
    return running.values_list("execution__workspace", caller, f"{caller}__{caller}")
