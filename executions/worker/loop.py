"""A worker's loop, from an attempt's id to its stored result. An embedded server and a cluster run the same one."""

from base64 import b64decode
from collections.abc import Callable
from contextlib import ExitStack, closing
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


class Worker:
    """One run of steps, one after the other. From the start it holds a lease, under which its first can be claimed."""

    def __init__(self, host: Host) -> None:
        self._host, self._standby, self._held = host, Standby(), ExitStack()
        self._lease = self._held.enter_context(leases.hold(None))
        self._prepared: tuple[Assignment, _Run] | None = None

    @property
    def token(self) -> str:
        return self._lease.token

    def close(self) -> None:
        self._standby.close()
        self._held.close()

    def start_of(self, assignment: Assignment) -> Start:
        """What to put on record for it. A coordinator in this process asks, in order to claim for the worker."""
        start, run_it = _prepare(assignment, self._host, self._standby)
        assert start
        self._prepared = assignment, run_it
        return start

    def work_on(self, coordinator: Coordinator, first: Next, may_go_on: Callable[[], bool] = lambda: False) -> None:
        """Run the attempt and, while it `may_go_on`, each that a result leads to. That saves a message a step."""
        taken: Next | None = first
        with closing(self):
            while taken and (run_result := self._claim_and_run(coordinator, taken)) is not None:
                if leases.closing or not may_go_on():
                    coordinator.finish(self.token, run_result, None)
                    return
                with self._held.pop_all():
                    token, self._lease = self.token, self._held.enter_context(leases.hold(None))
                    taken = coordinator.finish(token, run_result, self.token)

    def _claim_and_run(self, coordinator: Coordinator, taken: Next) -> RunResult | Suspended | None:
        lease = self._lease
        leases.assign(lease, taken.attempt_id)
        work: Assignment | ServerWork | Failure | None
        claim: Claim | None
        if taken.claimed:
            work, claim = taken.claimed
            if not (self._prepared and self._prepared[0] is work):
                self.start_of(work)
            assert self._prepared
            run_it = self._prepared[1]
        else:
            if leases.closing or (work := coordinator.describe(taken.attempt_id, lease.token)) is None:
                return None
            start, run_it = _prepare(work, self._host, self._standby)
            if start is None:
                return run_it(coordinator, lease)
            if (claim := coordinator.claim(lease.token, start)) is None:
                return None
        lease.extend(claim.deadline)
        match run_result := RunResult(claim.refusal) if claim.refusal else run_it(coordinator, lease):
            case RunResult(result=Failure(retryable=True)) if cause := leases.why_stopped(lease):
                return RunResult(Failure(cause))
        return run_result


def _prepare(work: Assignment | ServerWork | Failure, host: Host, standby: Standby) -> tuple[Start | None, _Run]:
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
        return _prepare(refusal_of(error), host, standby)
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


def _run_supplied(launch: Launch, host: Host, standby: Standby, coordinator: Coordinator, lease: Lease) -> RunResult:
    job = launch.confinement.job
    if job.program.python and job.program.python.needs_packages:
        work = partial(run_with_packages, job, host, partial(coordinator.settle_lock, lease.token), standby, lease.stop)
    elif job.packs:
        work = partial(run, launch, lease.stop)
    else:
        return run(launch, lease.stop)
    return with_supplies(job, host, lambda digest: b64decode(coordinator.fetch(lease.token, digest)), work)
