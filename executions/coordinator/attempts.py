"""Running one attempt, from its claim to its result.

Opening a request that shows the work so far. It only reads, so it needs no claim and can be done again.
"""

import logging
import time

from django.conf import settings

from executions.agents.endings import Pause
from executions.agents.ledger import Ledger
from executions.agents.setup import ModelRun, set_up
from executions.approvals.approved_files import approved_files, mark_used_up, tampering
from executions.approvals.attachments import changed_files
from executions.approvals.checkpoints import gather
from executions.approvals.requests import open_request
from executions.content.members import ContentError
from executions.coordinator.claims import claim, keep_answer, open_receipt, pause, release
from executions.coordinator.jobs import agent_behind, job_for, program_step
from executions.coordinator.leases import Lease, leases
from executions.coordinator.slots import paced
from executions.engine.changes import AskApproval
from executions.engine.result import Failure
from executions.engine.states import State
from executions.files.handovers import handover_for, keep
from executions.models import Attachment, Attempt, Execution
from executions.models.snapshots import is_under_way, load_snapshot
from executions.runtime.host import this_host
from executions.store.transition import Transition, begin_transition
from executions.worker.contracts.acceptance import Fulfilled
from executions.worker.contracts.briefing import shared_for
from executions.worker.contracts.handover import Handover
from executions.worker.contracts.programs import run_to_contract
from executions.worker.runners.attempt import RunResult, run, system_failure
from executions.worker.runners.job import RefusalError
from executions.worker.runners.launch import Launch, prepare
from flows.base import rows
from flows.base.errors import ActionError
from flows.base.write import UNAVAILABLE, release_connection
from flows.compiled import plan_of
from flows.language.agents import ModelAgent
from flows.language.expressions.evaluation import render
from flows.language.plan import AgentStep, ApprovalStep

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
        ran = _run(attempt, lease, Failure(problem, retryable=False) if problem else work, handover)
        used_up = [] if problem else changed_files(attempt.execution, approved)
        return _record(attempt, lease, ran, used_up, go_on=time.monotonic() < keep_until and not leases.closing)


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
    with begin_transition(attempt.execution_id) as transition:
        lease.count_from(time.time())
        if not claim(transition, attempt, lease.token, confinement, command):
            return None
        if isinstance(step := program_step(attempt), AgentStep):
            open_receipt(attempt, step, prompt)
        # An agent that goes on after a pause may have used a file up itself.
        return [
            each
            for each in approved_files(transition.execution, attempt.step)
            if not (attempt.started_at and each.is_used_up)
        ]


def _run(attempt: Attempt, lease: Lease, work: Work, handover: Handover | None) -> RunResult | Pause:
    if isinstance(work, Failure):
        return RunResult(result=work)
    if handover:
        ran = _run_to_contract(attempt, lease, work, handover)
    else:
        ran = run(work, lease.stop) if isinstance(work, Launch) else _run_model(attempt, lease, work)
    match ran:
        case RunResult(result=Failure(retryable=True)) if cause := leases.why_stopped(lease):
            return RunResult(Failure(cause))
    return ran


def _run_to_contract(attempt: Attempt, lease: Lease, work: Launch | ModelRun, handover: Handover) -> RunResult | Pause:
    ran: RunResult | Pause
    try:
        # One that goes on after a pause finds its files as it left them.
        if not attempt.started_at:
            handover.lay_out()
        if isinstance(work, Launch):
            ran = run_to_contract(handover, work, this_host(attempt.execution), lease.stop)
        else:
            ran = _run_model(attempt, lease, work, handover)
    except ContentError as error:
        ran = RunResult(Failure(str(error), retryable=False))
    except OSError as error:
        ran = RunResult(system_failure(error, ()))
    if not isinstance(ran, Pause):
        handover.clear()
    return ran


def _run_model(attempt: Attempt, lease: Lease, work: ModelRun, handover: Handover | None = None) -> RunResult | Pause:
    # Only now, so that a server which runs no model agent never loads their libraries.
    from executions.agents.running import run_model

    return run_model(work, Ledger(attempt, lease.token, lease.stop), lease.stop, handover)


def _record(
    attempt: Attempt, lease: Lease, ran: RunResult | Pause, used_up: list[Attachment], *, go_on: bool
) -> Attempt | None:
    """The work is done and must not be repeated, so a full disk or a busy database is waited out."""
    while True:
        try:
            with paced(attempt.execution.workspace_id), begin_transition(attempt.execution_id) as transition:
                mark_used_up(used_up)
                _give_back(transition, attempt, lease.token, ran)
                return transition.take_queued() if go_on else None
        except (*UNAVAILABLE, OSError) as error:
            if leases.closed:
                raise
            logger.error("The result of %s cannot be stored yet: %s", attempt.name, error)
            release_connection()
            time.sleep(1)


def _give_back(transition: Transition, attempt: Attempt, token: str, ran: RunResult | Pause) -> None:
    if isinstance(ran, Pause):
        pause(transition, attempt, token, ran)
        return
    if ran.answer is not None:
        keep_answer(attempt, token, ran.answer)
    if isinstance(ran, Fulfilled):
        keep(attempt, token, ran.accepted)
    release(transition, attempt, token, ran.result)


def show_work(attempt: Attempt, step: ApprovalStep, lease: Lease) -> None:
    # The sweeper sends the message again while git works on a large tree.
    if next(each for each in leases.held() if each.attempt_id == attempt.pk) is not lease:
        return
    evidence = gather(attempt, lease.stop)
    if lease.stop.requested:
        return
    with begin_transition(attempt.execution_id) as transition:
        if rows.update(
            Attempt, {"id": attempt.pk, "state": State.PENDING}, state=State.WAITING, started_at=transition.now
        ):
            transition.journal.add("attempt", State.WAITING, "", attempt.step, attempt.n)
            snapshot = load_snapshot(transition.execution)
            target = render(step.target, snapshot.scope(step.target.names()))
            question = AskApproval(target, " ".join(evidence.notes), snapshot.steps[step.id].due_at, files=())
            open_request(attempt, question, transition.journal, evidence.attachments)
