"""Running one attempt, from its claim to its result."""

import logging
import time

from django.conf import settings

from executions.agents.endings import Pause
from executions.agents.ledger import Ledger
from executions.agents.setup import ModelRun, set_up
from executions.approvals.approved_files import approved_files, mark_used_up, tampering
from executions.approvals.attachments import changed_files
from executions.artifacts.handovers import handover_for, keep
from executions.content.members import ContentError
from executions.contracts.acceptance import Fulfilled
from executions.contracts.briefing import shared_for
from executions.contracts.handover import Handover
from executions.contracts.programs import run_to_contract
from executions.engine.result import Failure
from executions.engine.states import State
from executions.host import this_host
from executions.models import Attachment, Attempt, Execution
from executions.node.claims import claim, pause, release
from executions.node.jobs import agent_behind, job_for, program_step
from executions.node.leases import Lease, leases
from executions.node.receipts import keep_answer, open_receipt
from executions.node.showing import show_work
from executions.node.slots import paced
from executions.runners.attempt import Outcome, run, system_failure
from executions.runners.job import RefusalError
from executions.runners.launch import Launch, prepare
from executions.store.snapshots import is_under_way
from executions.store.transition import Transition, transition
from flows.compiled import plan_of
from flows.spec.agents import ModelAgent
from flows.spec.plan import AgentStep, ApprovalStep
from flows.workspaces import rows
from flows.workspaces.errors import ActionError
from flows.workspaces.write import UNAVAILABLE, release_connection

logger = logging.getLogger(__name__)

# What a claimed attempt does: run a program, drive a model, or fail at once.
Work = Launch | ModelRun | Failure


def work_on(attempt_id: int) -> None:
    """Run the attempt and, for a short while, each that the one before has queued. That saves a message a step."""
    keep_until = time.monotonic() + settings.SLOT_KEPT_SECONDS
    attempt = _queued(attempt_id)
    # A restart can come between the reading of the two rows.
    while attempt and is_under_way(attempt.execution, attempt):
        attempt = _work_on(attempt, keep_until)


def _queued(attempt_id: int) -> Attempt | None:
    attempt = rows.fetch(Attempt, attempt_id)
    if attempt and attempt.state == State.PENDING and (execution := rows.fetch(Execution, attempt.execution_id)):
        attempt.execution = execution
        return attempt
    return None


def _work_on(attempt: Attempt, keep_until: float) -> Attempt | None:
    with leases.hold(attempt.pk) as lease:
        if leases.closing:
            return None
        if isinstance(step := plan_of(attempt.execution.version_id).by_id[attempt.step], ApprovalStep):
            show_work(attempt, step, lease)
            return None
        with paced(attempt.execution.workspace_id):
            handover = handover_for(attempt)
            work = _prepare(attempt, lease, handover)
            if (approved := _begin(attempt, lease, work)) is None:
                return None
        release_connection()
        # Only now that it is claimed does no other program run that could change them.
        problem = tampering(attempt.execution, approved)
        outcome = _run(attempt, lease, Failure(problem, retryable=False) if problem else work, handover)
        used_up = [] if problem else changed_files(attempt.execution, approved)
        return _record(attempt, lease, outcome, used_up, go_on=time.monotonic() < keep_until and not leases.closing)


def _prepare(attempt: Attempt, lease: Lease, handover: Handover | None) -> Work:
    try:
        agent = agent_behind(attempt)
        shared = shared_for(handover, by_tool=isinstance(agent, ModelAgent)) if handover else None
        job = job_for(attempt, lease.token, shared)
        if isinstance(agent, ModelAgent):
            return set_up(agent, job, this_host(attempt.execution), attempt.execution.workspace)
        return prepare(job, this_host(attempt.execution))
    except (RefusalError, ActionError) as refusal:
        return Failure(str(refusal), retryable=False)
    except OSError as error:
        return Failure(f"The step's folder could not be used: {error.strerror}.")


def _begin(attempt: Attempt, lease: Lease, work: Work) -> list[Attachment] | None:
    """Claim the attempt. Returns the approved files that it must find, or None if it may not start."""
    confinement, prompt = (attempt.confinement, None) if isinstance(work, Failure) else (work.confinement, work.prompt)
    command = list(work.shown) if isinstance(work, Launch) else []
    with transition(attempt.execution_id) as door:
        lease.count_from(time.time())
        if not claim(door, attempt, lease.token, confinement, command):
            return None
        if isinstance(step := program_step(attempt), AgentStep):
            open_receipt(attempt, step, prompt)
        # An agent that goes on after a pause may have used a file up itself.
        return [
            each
            for each in approved_files(door.execution, attempt.step)
            if not (attempt.started_at and each.is_used_up)
        ]


def _run(attempt: Attempt, lease: Lease, work: Work, handover: Handover | None) -> Outcome | Pause:
    if isinstance(work, Failure):
        return Outcome(result=work)
    if handover:
        outcome = _run_to_contract(attempt, lease, work, handover)
    else:
        outcome = run(work, lease.stop) if isinstance(work, Launch) else _run_model(attempt, lease, work)
    match outcome:
        case Outcome(result=Failure(retryable=True)) if cause := leases.why_stopped(lease):
            return Outcome(Failure(cause))
    return outcome


def _run_to_contract(attempt: Attempt, lease: Lease, work: Launch | ModelRun, handover: Handover) -> Outcome | Pause:
    outcome: Outcome | Pause
    try:
        # One that goes on after a pause finds its files as it left them.
        if not attempt.started_at:
            handover.lay_out()
        if isinstance(work, Launch):
            outcome = run_to_contract(handover, work, this_host(attempt.execution), lease.stop)
        else:
            outcome = _run_model(attempt, lease, work, handover)
    except ContentError as error:
        outcome = Outcome(Failure(str(error), retryable=False))
    except OSError as error:
        outcome = Outcome(system_failure(error, ()))
    if not isinstance(outcome, Pause):
        handover.clear()
    return outcome


def _run_model(attempt: Attempt, lease: Lease, work: ModelRun, handover: Handover | None = None) -> Outcome | Pause:
    # Only now, so that a server which runs no model agent never loads their libraries.
    from executions.agents.running import run_model

    return run_model(work, Ledger(attempt, lease.token, lease.stop), lease.stop, handover)


def _record(
    attempt: Attempt, lease: Lease, outcome: Outcome | Pause, used_up: list[Attachment], *, go_on: bool
) -> Attempt | None:
    """The work is done and must not be repeated, so a full disk or a busy database is waited out."""
    while True:
        try:
            with paced(attempt.execution.workspace_id), transition(attempt.execution_id) as door:
                mark_used_up(used_up)
                _give_back(door, attempt, lease.token, outcome)
                return door.take_queued() if go_on else None
        except (*UNAVAILABLE, OSError) as error:
            if leases.closed:
                raise
            logger.error("The result of %s cannot be stored yet: %s", attempt.name, error)
            release_connection()
            time.sleep(1)


def _give_back(door: Transition, attempt: Attempt, token: str, outcome: Outcome | Pause) -> None:
    if isinstance(outcome, Pause):
        pause(door, attempt, token, outcome)
        return
    if outcome.answer is not None:
        keep_answer(attempt, token, outcome.answer)
    if isinstance(outcome, Fulfilled):
        keep(attempt, token, outcome.accepted)
    release(door, attempt, token, outcome.result)
