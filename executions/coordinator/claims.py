"""Claiming an attempt, giving it back ended or paused, and opening its receipt. The lease's token fences each."""

import socket
from datetime import datetime, timedelta

from django.conf import settings
from django.utils import timezone

from executions.agents.endings import Pause
from executions.approvals.approved_files import reason_to_wait
from executions.approvals.requests import TIME_TO_DECIDE, open_tool_requests
from executions.content.store import digest_of
from executions.coordinator.disk_care import reason_to_hold_back
from executions.coordinator.jobs import program_step
from executions.engine.events import AttemptEnded, AttemptUnderWay, EngineEvent
from executions.engine.result import Result
from executions.engine.states import ENDED, State
from executions.files.paths import answer_file
from executions.models import Attempt, Bookmark, Receipt
from executions.models.snapshots import is_under_way
from executions.models.usage import charge_upward
from executions.store.family import abandonment
from executions.store.items import WAITING_FOR_TOOL_CALL
from executions.store.overlap import locked_callers, must_wait, send_those_that_waited
from executions.store.receipts import seal_receipt
from executions.store.transition import Transition
from executions.worker.programs.supervision import STOPPED
from flows.base import rows
from flows.compiled import agent_of, plan_of
from flows.definitions.pins import pinned
from flows.language.agents import ModelAgent
from flows.language.plan import AgentStep

_AFTER_STOPPED_WORK = "Waiting for work that was stopped to end, with any handlers of its children."
# As multiples of the lease. A runner may be cut off just before a renewal, and must then still outlast a whole lease.
RUNNER_GOES_ON, _RUNNER_IS_LOST = 1.2, 1.35


def lease_end() -> datetime:
    return timezone.now() + timedelta(seconds=settings.LEASE_SECONDS)


def runner_lease_end() -> datetime:
    return timezone.now() + timedelta(seconds=settings.LEASE_SECONDS * _RUNNER_IS_LOST)


def claim(
    transition: Transition, attempt: Attempt, token: str, confinement: str, command: list[str], **holder: object
) -> bool:
    """Returns whether the caller may start the program. Of any number of callers, at most one may.

    `holder` has the columns that say where it runs, and until when, if that is not in this process.
    """
    callers = locked_callers(transition.execution)
    if abandonment(transition.execution, callers):
        return False
    queued = {"id": attempt.pk, "state": State.PENDING}
    if reason := _why_it_waits(transition, attempt, callers):
        if reason != attempt.reason and rows.update(Attempt, queued, reason=reason):
            transition.journal.add_attempt(State.PENDING, reason, attempt.step, attempt.n, attempt.item)
        return False
    claimed = rows.update(
        Attempt,
        queued,
        state=State.RUNNING,
        reason="",
        # Not the transition's time: what that has copied from /flow, it copied before the step had its secrets.
        started_at=attempt.started_at or timezone.now(),
        lease_token=token,
        confinement=confinement,
        command=command,
        **holder or {"node": socket.gethostname(), "lease_until": lease_end()},
    )
    if claimed:
        transition.journal.add_attempt(State.RUNNING, "", attempt.step, attempt.n, attempt.item)
    return bool(claimed)


def release(transition: Transition, attempt: Attempt, token: str, result: Result) -> bool:
    """Give the attempt back with its result. Returns whether the token still held the lease."""
    events = hand_in(transition, attempt, token, result)
    if events:
        transition.apply(*events)
    return events is not None


def hand_in(transition: Transition, attempt: Attempt, token: str, result: Result) -> list[EngineEvent] | None:
    """End the lease, and return what the engine must be told. None if the token is stale, which drops the result."""
    if not _let_go(attempt, token):
        return None
    # An item can have ended while its pass goes on.
    is_current = attempt.state not in ENDED and is_under_way(transition.execution, attempt)
    if not is_current or _runs_steps_alone(attempt):
        send_those_that_waited(transition.execution)
    if not is_current and isinstance(program_step(attempt), AgentStep):
        # It was cancelled while it ran. The engine's own changes seal any other.
        seal_receipt(attempt.execution_id, attempt.step, attempt.n, attempt.item, transition.now)
    return [transition.report(attempt, AttemptEnded(attempt.step, attempt.n, result))] if is_current else []


def pause(transition: Transition, attempt: Attempt, token: str, paused: Pause) -> None:
    """Give the attempt back to wait for people, unless it was cancelled on the way here."""
    if not _let_go(attempt, token, state=State.RUNNING):
        release(transition, attempt, token, STOPPED)
        return
    if _runs_steps_alone(attempt):
        send_those_that_waited(transition.execution)
    Bookmark.objects.filter(receipt_id=paused.bookmark.receipt_id).delete()
    paused.bookmark.save()
    until = transition.now + TIME_TO_DECIDE
    waits = AttemptUnderWay(attempt.step, attempt.n, State.WAITING, WAITING_FOR_TOOL_CALL, until)
    transition.apply(transition.report(attempt, waits))
    open_tool_requests(attempt, paused.agent, paused.calls, until, transition.journal)


def _why_it_waits(transition: Transition, attempt: Attempt, callers: list[Attempt]) -> str:
    family = (transition.execution, *(call.execution for call in callers))
    # An agent that comes back from waiting for a decision is a running step.
    if not attempt.started_at and (paused := next((each for each in family if each.paused_by), None)):
        return f"Waiting until {paused.name} is resumed."
    if must_wait(attempt, callers):
        return _AFTER_STOPPED_WORK
    return reason_to_wait(transition.execution, attempt) or reason_to_hold_back()


def _runs_steps_alone(attempt: Attempt) -> bool:
    return bool(plan_of(attempt.execution.version_id).approvals_with_files)


def _let_go(attempt: Attempt, token: str, **only_if: object) -> bool:
    held = {"id": attempt.pk, "lease_token": token, **only_if}
    return bool(rows.update(Attempt, held, lease_token="", lease_until=None))


def open_receipt(attempt: Attempt, step: AgentStep, prompt: str | None) -> None:
    """Make an agent's receipt with the first claim, so that a run which is lost or cancelled has one too."""
    version_id = pinned(attempt.execution.pins, step)
    facts = {
        "run": attempt.name,
        "agent_version_id": version_id,
        "prompt_digest": "" if prompt is None else digest_of(prompt),
    }
    receipt, is_new = Receipt.objects.get_or_create(attempt=attempt, defaults=facts)
    if is_new and isinstance(agent_of(version_id), ModelAgent):
        charge_upward(receipt)


def keep_answer(attempt: Attempt, token: str, answer: str) -> None:
    """Store an agent's answer. Call it before the lease is given back, which seals the receipt."""
    if Receipt.objects.filter(attempt=attempt, attempt__lease_token=token).update(answer_digest=digest_of(answer)):
        answer_file(attempt).write_bytes(answer.encode())
