"""A worker's loop, from an attempt's id to its stored result. An embedded server and a cluster run the same one."""

import time
from base64 import b64decode
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial

from executions.engine.result import Failure
from executions.worker.contracts.briefing import shared_for
from executions.worker.contracts.programs import run_to_contract, with_handover
from executions.worker.http.filling import FilledRequest, fill_request, hidden_in
from executions.worker.leases import Lease, leases
from executions.worker.packages import run_with_packages
from executions.worker.programs.attempt import RunResult, run
from executions.worker.programs.job import Host, JobSpec, RefusalError
from executions.worker.programs.launch import Launch, prepare, refusal_of
from executions.worker.programs.standby import Standby
from executions.worker.protocol import Assignment, Claim, Coordinator, Next, ServerWork, Start, Suspended
from executions.worker.supplies import with_places, with_supplies

_Run = Callable[[Coordinator, Lease], RunResult | Suspended | None]


def work_on(coordinator: Coordinator, host: Host, attempt_id: int, keep_seconds: float = 0) -> None:
    """Run the attempt and, for `keep_seconds`, each that the one before has queued. That saves a message a step."""
    keep_until = time.monotonic() + keep_seconds
    taken = Next(attempt_id)
    with Standby() as standby, ExitStack() as held:
        lease = held.enter_context(leases.hold(attempt_id))
        while (run_result := _claim_and_run(coordinator, host, lease, taken, standby)) is not None:
            if leases.closing or time.monotonic() >= keep_until:
                coordinator.finish(lease.token, run_result, None)
                return
            with held.pop_all():
                token, lease = lease.token, held.enter_context(leases.hold(None))
                if not (following := coordinator.finish(token, run_result, lease.token)):
                    return
            taken = following
            leases.assign(lease, taken.attempt_id)


def start_of(assignment: Assignment, host: Host) -> Start:
    """What a worker on that host would put on record for it."""
    start, _ = _prepare(assignment, host)
    assert start
    return start


def _claim_and_run(
    coordinator: Coordinator, host: Host, lease: Lease, taken: Next, standby: Standby
) -> RunResult | Suspended | None:
    work: Assignment | ServerWork | Failure | None
    claim: Claim | None
    if taken.claimed:
        work, claim = taken.claimed
        _, run_it = _prepare(work, host, standby)
    else:
        if leases.closing or (work := coordinator.describe(taken.attempt_id, lease.token)) is None:
            return None
        start, run_it = _prepare(work, host, standby)
        if start is None:
            return run_it(coordinator, lease)
        if (claim := coordinator.claim(lease.token, start)) is None:
            return None
    lease.extend(claim.deadline)
    match run_result := RunResult(claim.refusal) if claim.refusal else run_it(coordinator, lease):
        case RunResult(result=Failure(retryable=True)) if cause := leases.why_stopped(lease):
            return RunResult(Failure(cause))
    return run_result


def _prepare(
    work: Assignment | ServerWork | Failure, host: Host, standby: Standby | None = None
) -> tuple[Start | None, _Run]:
    if isinstance(work, Failure):
        return Start(), lambda _coordinator, _lease: RunResult(work)
    if isinstance(work, ServerWork):
        return work.start, lambda _coordinator, lease: work.run(lease.stop)
    spec, handover = work.spec, work.handover
    host = host.for_steps_of(spec.workspace, is_trusted=spec.is_trusted)
    try:
        if spec.program.request:
            return _prepare_request(spec, fill_request(spec.program.request, spec.scope), host)
        launch = prepare(with_places(spec.as_job(shared_for(handover) if handover else None), host), host, standby)
    except (RefusalError, OSError) as error:
        return _prepare(refusal_of(error), host)
    start = Start(launch.confinement.kind, launch.shown, launch.prompt)
    if handover:
        fulfil = partial(run_to_contract, handover, launch, host)
        return start, lambda _coordinator, lease: with_handover(handover, partial(fulfil, lease.stop))
    return start, partial(_run_supplied, launch, host, standby)


def _prepare_request(spec: JobSpec, filled: FilledRequest, host: Host) -> tuple[Start, _Run]:
    def run_it(_coordinator: Coordinator, lease: Lease) -> RunResult:
        # Only now, so that a server which sends no request never loads the library.
        from executions.worker.http.sending import send

        return send(spec, filled, host, lease.stop)

    return Start("http", (filled.method, hidden_in(filled.url, spec))), run_it


def _run_supplied(
    launch: Launch, host: Host, standby: Standby | None, coordinator: Coordinator, lease: Lease
) -> RunResult:
    job = launch.confinement.job
    if job.program.python and job.program.python.needs_packages:
        work = partial(run_with_packages, job, host, partial(coordinator.settle_lock, lease.token), standby, lease.stop)
    elif job.packs:
        work = partial(run, launch, lease.stop)
    else:
        return run(launch, lease.stop)
    return with_supplies(job, host, lambda digest: b64decode(coordinator.fetch(lease.token, digest)), work)
