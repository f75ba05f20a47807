"""Running one attempt, from its claim to its result."""

import logging
import time

from django.db import OperationalError

from executions.agents.endings import Pause
from executions.agents.ledger import Ledger
from executions.agents.setup import ModelRun, set_up
from executions.approvals.guards import tampering
from executions.engine.result import Failure
from executions.engine.states import State
from executions.models import Attempt, Execution
from executions.node.claims import claim, pause, release
from executions.node.jobs import agent_behind, job_for, program_step, this_host
from executions.node.leases import Lease, leases
from executions.node.receipts import keep_answer, open_receipt
from executions.runners.attempt import Outcome, run
from executions.runners.job import RefusalError
from executions.runners.launch import Launch, prepare
from executions.store import rows
from executions.store.transition import Transition, transition
from flows.spec.agents import ModelAgent
from flows.spec.plan import AgentStep
from flows.workspaces.errors import ActionError

logger = logging.getLogger(__name__)

# What a claimed attempt does: run a program, drive a model, or fail at once.
Work = Launch | ModelRun | Failure


def work_on(attempt_id: int) -> None:
    attempt = rows.fetch(Attempt, attempt_id)
    execution = rows.fetch(Execution, attempt.execution_id) if attempt and attempt.state == State.PENDING else None
    if not (attempt and execution):
        return
    attempt.execution = execution
    with leases.hold(attempt_id) as lease:
        if leases.closing:
            return
        work = _prepare(attempt, lease)
        if _begin(attempt, lease, work):
            _record(attempt, lease, _run(attempt, lease, work))


def _prepare(attempt: Attempt, lease: Lease) -> Work:
    try:
        job, agent = job_for(attempt, lease.token), agent_behind(attempt)
        if isinstance(agent, ModelAgent):
            work: Work = set_up(agent, job, this_host(), attempt.execution.workspace)
        else:
            work = prepare(job, this_host())
        # One that goes on after a pause was checked when it began, and may have changed the files itself since.
        problem = None if attempt.started_at else tampering(attempt)
    except (RefusalError, ActionError) as refusal:
        return Failure(str(refusal), retryable=False)
    except OSError as error:
        return Failure(f"The step's folder could not be used: {error.strerror}.")
    return Failure(problem, retryable=False) if problem else work


def _begin(attempt: Attempt, lease: Lease, work: Work) -> bool:
    confinement, prompt = (attempt.confinement, None) if isinstance(work, Failure) else (work.confinement, work.prompt)
    command = list(work.shown) if isinstance(work, Launch) else []
    with transition(attempt.execution_id) as door:
        claimed = claim(door, attempt, lease.token, confinement, command)
        if claimed and isinstance(step := program_step(attempt), AgentStep):
            open_receipt(attempt, step, prompt)
    return claimed


def _run(attempt: Attempt, lease: Lease, work: Work) -> Outcome | Pause:
    if isinstance(work, Failure):
        return Outcome(result=work)
    outcome = run(work, lease.stop) if isinstance(work, Launch) else _run_model(attempt, lease, work)
    if leases.closing and isinstance(outcome, Outcome) and isinstance(outcome.result, Failure):
        return Outcome(Failure("Sayso was shut down while it ran."))
    return outcome


def _run_model(attempt: Attempt, lease: Lease, work: ModelRun) -> Outcome | Pause:
    # Only now, so that a server which runs no model agent never loads their libraries.
    from executions.agents.running import run_model

    return run_model(work, Ledger(attempt, lease.token), lease.stop)


def _record(attempt: Attempt, lease: Lease, outcome: Outcome | Pause) -> None:
    """The work is done and must not be repeated, so a full disk or a busy database is waited out."""
    while True:
        try:
            with transition(attempt.execution_id) as door:
                _give_back(door, attempt, lease.token, outcome)
            return
        except (OperationalError, OSError) as error:
            if leases.closing:
                raise
            logger.error("The result of %s cannot be stored yet: %s", attempt.name, error)
            time.sleep(1)


def _give_back(door: Transition, attempt: Attempt, token: str, outcome: Outcome | Pause) -> None:
    if isinstance(outcome, Pause):
        pause(door, attempt, token, outcome)
        return
    if outcome.answer is not None:
        keep_answer(attempt, token, outcome.answer)
    release(door, attempt, token, outcome.result)
