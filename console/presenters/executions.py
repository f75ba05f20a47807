"""Execution rows as the API, the WebSocket and `sayso run --json` show them."""

from collections import defaultdict
from collections.abc import Mapping
from itertools import islice
from typing import Any

from django.db.models import F, QuerySet

from console.presenters.analyses import graph_of
from console.presenters.steps import item_attempt, steps
from console.schemas import base as schemas
from console.schemas.artifacts import Published
from console.schemas.base import Page
from console.schemas.executions import (
    Event,
    Execution,
    ExecutionMetadata,
    ExecutionSpec,
    ExecutionSummary,
    ItemRun,
    JournalEntry,
    Queue,
    ReceiptLink,
    StartingTrigger,
    Status,
)
from executions import models
from executions.agents import budgets
from executions.approvals.protection import closure
from executions.engine.states import State
from executions.files.artifacts import published
from executions.models import Standing
from executions.models.snapshots import snapshot_of
from executions.models.usage import total, usage_by_attempt, usage_by_execution
from executions.store.concurrency import queue_key, queue_of
from flows.base.errors import NotFoundError
from flows.base.rows import prepared
from flows.compiled import agent_of, document_of, plan_of
from flows.language.agents import model_of
from flows.language.plan import AgentStep, FlowStep, WaitEventStep
from flows.language.preview import shortened
from flows.language.wording import clipped
from flows.models import TRIAL
from flows.workspaces.models import Workspace

_NAMES = {
    "flow": "flow__name",
    "trial": "flow__kind",
    "version": "version__number",
    "started_by": "started_by__username",
    "parent": "parent_attempt__execution__name",
}

_MOST_HOLDERS = 10


def for_summaries(rows: QuerySet[models.Execution]) -> QuerySet[models.Execution]:
    return _with_names(rows).defer(*(column for column in models.Execution.LARGE_COLUMNS if column != "inputs"))


def summary(execution: models.Execution) -> ExecutionSummary:
    return ExecutionSummary(
        metadata=ExecutionMetadata(name=execution.name),
        status=Status.model_validate(execution),
        glance=glance(execution.inputs),
        step_counts=execution.step_counts,
        usage=None,
        **_names(execution),
    )


def glance(inputs: Mapping[str, str]) -> dict[str, str]:
    return {name: clipped(text, 80) for name, text in islice(inputs.items(), 20)}


def with_usage(page: Page[ExecutionSummary], workspace: Workspace) -> Page[ExecutionSummary]:
    """Add each execution's model usage, in one query for the whole page."""
    used = usage_by_execution(workspace.executions.filter(name__in=[item.metadata.name for item in page.items]))
    for item in page.items:
        if usage := used.get(item.metadata.name):
            item.usage = schemas.Usage.model_validate(usage)
    return page


def whole(execution_id: int) -> Execution:
    execution = _row.first(execution_id)
    if execution is None:
        raise NotFoundError("The execution was deleted.")
    document, plan = document_of(execution.version_id), plan_of(execution.version_id)
    # No query asks for what the flow cannot have.
    has_agents = any(plan.steps_of(AgentStep))
    used = usage_by_attempt(execution) if has_agents or any(plan.steps_of(FlowStep)) else {}
    events = _events(execution_id) if any(plan.steps_of(WaitEventStep)) else []
    artifacts = _artifacts(execution)
    # A snapshot's events are needed only to decide what runs next.
    snapshot = snapshot_of(execution, events={})
    given = {(each.role, each.key): each for each in artifacts[None] if each.key not in execution.inputs}
    hold = execution.held if execution.state == State.PENDING else ""
    return Execution(
        metadata=ExecutionMetadata(name=execution.name),
        spec=ExecutionSpec(
            inputs=execution.inputs,
            vars=execution.variables,
            assets={key: each for (role, key), each in given.items() if role == models.ArtifactRole.INPUT},
            worktree=given.get((models.ArtifactRole.WORKTREE, "")),
            flow_spec=document.spec,
            drive=plan.drive or execution.name,
            drive_path=execution.name if plan.drive else ".",
            depth=execution.depth,
            **_names(execution),
        ),
        status=Status.model_validate(execution),
        cause=snapshot.cause(),
        held=bool(hold),
        budget_warning=budgets.of_execution(execution).warning if plan.budget else None,
        held_for=hold or None,
        paused_by=execution.paused_by or None,
        queue=queue(execution),
        steps=steps(execution, snapshot, used, artifacts),
        usage=total(used.values()),
        outputs=execution.outputs,
        published=_published(execution),
        files_closed=closure(execution),
        events=[event(each) for each in events],
        receipts=_receipts(execution) if has_agents else [],
        graph=graph_of(document),
        seq=execution.seq,
    )


def starting_trigger(execution: models.Execution) -> StartingTrigger | None:
    return StartingTrigger(kind=execution.trigger_kind, name=execution.trigger_name) if execution.trigger_kind else None


def event(row: models.Event) -> Event:
    return Event(name=row.name, data=row.data, sent_by=row.sent_by.username, at=row.at)


def journal_entry(execution: str, entry: models.JournalEntry) -> JournalEntry:
    return JournalEntry(
        type=entry.type,
        execution=execution,
        seq=entry.seq,
        at=entry.at,
        actor=entry.actor or None,
        step=entry.step or None,
        attempt=entry.attempt,
        state=entry.state,
        reason=entry.reason,
    )


def _with_names(rows: QuerySet[models.Execution]) -> QuerySet[models.Execution]:
    """Annotate one column of each related row, where `select_related` would load whole sources and step tables."""
    return rows.annotate(**{f"shown_{field}": F(lookup) for field, lookup in _NAMES.items()})


def _names(execution: models.Execution) -> dict[str, object]:
    shown = {field: getattr(execution, f"shown_{field}") for field in _NAMES}
    return shown | {"trial": shown["trial"] == TRIAL, "trigger": starting_trigger(execution)}


def _artifacts(execution: models.Execution) -> dict[int | None, list[models.Artifact]]:
    """Group the execution's artifacts by the id of their attempt. Input files are under None."""
    found = defaultdict(list)
    for artifact in execution.artifacts.all() if plan_of(execution.version_id).contracts else ():
        found[artifact.attempt_id].append(artifact)
    return found


def _published(execution: models.Execution) -> list[Published]:
    return [
        Published(key=output.key, description=output.description, path=output.path, artifact=artifact)
        for output, artifact in published(execution)
    ]


def item_run(run: models.Attempt) -> ItemRun:
    receipts = (each for each in _receipts(run.execution, run.item) if each.run == run.name)
    return ItemRun(attempt=item_attempt(run), receipt=next(receipts, None))


def _receipts(execution: models.Execution, item: int = 0) -> list[ReceiptLink]:
    return [
        ReceiptLink(
            step=step,
            attempt=n,
            agent=agent_of(version).name,
            model=model_of(agent_of(version)),
            run=run,
            has_answer=bool(answer),
        )
        for step, n, version, run, answer in _receipt_rows(execution.pk, item)
    ]


@prepared
def _row(execution_id: int) -> QuerySet[models.Execution]:
    return _with_names(models.Execution.objects.filter(pk=execution_id))


@prepared
def _events(execution_id: int) -> QuerySet[models.Event]:
    return models.Event.objects.filter(execution=execution_id).select_related("sent_by")


@prepared
def _receipt_rows(execution_id: int, item: int) -> QuerySet[models.Receipt, Any]:
    receipts = models.Receipt.objects.filter(attempt__execution=execution_id, attempt__item=item).order_by("pk")
    return receipts.values_list("attempt__step", "attempt__n", "agent_version_id", "run", "answer_digest")


def queue(execution: models.Execution) -> Queue | None:
    """Say why the flow's `concurrency` keeps the execution `Pending`, and behind which executions."""
    own = (
        execution.queue_entries.filter(standing=Standing.WAITING).first() if execution.state == State.PENDING else None
    )
    if own is None:
        return None
    entries = queue_of(execution)
    ahead = entries.filter(standing=Standing.WAITING, pk__lt=own.pk).values_list("execution__name", flat=True)
    holders = entries.exclude(standing=Standing.WAITING).exclude(execution=execution)
    return Queue(
        key=shortened(queue_key(execution)),
        limit=own.limit,
        place=ahead.count() + 1,
        behind=ahead.last(),
        holders=list(holders.values_list("execution__name", flat=True)[:_MOST_HOLDERS]),
    )
