"""Running one attempt, from its claim to its result."""

import logging
import time
from dataclasses import replace

from django.db import OperationalError

from executions.approvals.guards import tampering
from executions.engine.result import Failure
from executions.engine.states import State
from executions.models import Attempt, Execution
from executions.node.claims import claim, release
from executions.node.jobs import job_for, program_step, this_host
from executions.node.leases import Lease, leases
from executions.node.receipts import close_receipt, open_receipt
from executions.runners.attempt import Outcome, run
from executions.runners.job import RefusalError
from executions.runners.launch import Launch, prepare
from executions.store import rows
from executions.store.transition import transition
from flows.spec.plan import AgentStep
from flows.workspaces.errors import ActionError

logger = logging.getLogger(__name__)


def work_on(attempt_id: int) -> None:
    attempt = rows.fetch(Attempt, attempt_id)
    execution = rows.fetch(Execution, attempt.execution_id) if attempt and attempt.state == State.PENDING else None
    if not (attempt and execution):
        return
    attempt.execution = execution
    with leases.hold(attempt_id) as lease:
        if leases.closing:
            return
        launch = _prepare(attempt, lease)
        if _begin(attempt, lease, launch):
            _record(attempt, lease, _run(launch, lease))


def _prepare(attempt: Attempt, lease: Lease) -> Launch | Failure:
    try:
        launch = prepare(job_for(attempt, lease.token), this_host())
        problem = tampering(attempt)
    except (RefusalError, ActionError) as refusal:
        return Failure(str(refusal), retryable=False)
    except OSError as error:
        return Failure(f"The step's folder could not be used: {error.strerror}.")
    return Failure(problem, retryable=False) if problem else launch


def _begin(attempt: Attempt, lease: Lease, launch: Launch | Failure) -> bool:
    confinement, command = ("", []) if isinstance(launch, Failure) else (launch.confinement, list(launch.shown))
    with transition(attempt.execution_id) as door:
        claimed = claim(door, attempt, lease.token, confinement, command)
        if claimed and isinstance(step := program_step(attempt), AgentStep):
            open_receipt(attempt, step)
    return claimed


def _run(launch: Launch | Failure, lease: Lease) -> Outcome:
    if isinstance(launch, Failure):
        return Outcome(result=launch)
    outcome = run(launch, lease.stop)
    if leases.closing and isinstance(outcome.result, Failure):
        return replace(outcome, result=Failure("Sayso was shut down while it ran."))
    return outcome


def _record(attempt: Attempt, lease: Lease, outcome: Outcome) -> None:
    """The work is done and must not be repeated, so a full disk or a busy database is waited out."""
    while True:
        try:
            with transition(attempt.execution_id) as door:
                if release(door, attempt, lease.token, outcome.result) and outcome.prompt is not None:
                    close_receipt(attempt, outcome)
            return
        except (OperationalError, OSError) as error:
            if leases.closing:
                raise
            logger.error("The result of %s cannot be stored yet: %s", attempt.name, error)
            time.sleep(1)
