"""The coordinator that works on the database: it describes attempts to workers, and records their results."""

import errno
import logging
import time
from base64 import b64encode
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime
from functools import cache, partial

from django.conf import settings

from executions.agents.endings import Pause
from executions.agents.ledger import Ledger
from executions.agents.setup import set_up
from executions.approvals.approved_files import approved_files, mark_used_up, tampering
from executions.approvals.attachments import changed_files
from executions.approvals.checkpoints import gather
from executions.approvals.requests import open_request
from executions.coordinator.batches import in_shared_transition
from executions.coordinator.claims import claim, hand_in, keep_answer, lease_end, open_receipt, pause
from executions.coordinator.clashes import with_clash
from executions.coordinator.jobs import agent_behind, job_for, make_folders, program_step
from executions.coordinator.slots import paced
from executions.coordinator.supplies import lock_of, pack_with
from executions.engine.changes import AskApproval
from executions.engine.events import EngineEvent
from executions.engine.result import Failure
from executions.engine.states import State
from executions.files.handovers import handover_for, keep
from executions.models import Attachment, Attempt, Execution
from executions.models.snapshots import is_under_way, load_snapshot
from executions.runtime.host import configured_host
from executions.store.transition import Transition, begin_transition
from executions.worker.contracts.acceptance import Fulfilled
from executions.worker.contracts.briefing import shared_for
from executions.worker.contracts.handover import Handover
from executions.worker.contracts.programs import with_handover
from executions.worker.leases import leases
from executions.worker.programs.attempt import RunResult
from executions.worker.programs.job import JobSpec, RefusalError, Stop
from executions.worker.programs.launch import refusal_of
from executions.worker.protocol import Assignment, Claim, Next, Renewal, ServerWork, Start, Suspended
from executions.worker.supplies import with_places, with_supplies
from flows.base import rows
from flows.base.errors import ActionError
from flows.base.write import UNAVAILABLE, release_connection, write
from flows.compiled import plan_of
from flows.definitions.pins import program_of
from flows.language.agents import ModelAgent
from flows.language.expressions.evaluation import render
from flows.language.plan import AgentStep, ApprovalStep, RunStep

logger = logging.getLogger(__name__)

# The checkpoints whose evidence this process is gathering, by attempt.
_gathering: dict[int, Stop] = {}

# The worker's deadline, and the approved files that the step must find.
_Claimed = tuple[float | None, list[Attachment]]


@dataclass
class _Taken:
    """An attempt that a worker has asked about, and has not finished."""

    attempt: Attempt
    # The approved files that its program found unchanged at the start.
    approved: list[Attachment] = field(default_factory=list)


class DatabaseCoordinator:
    """One serves one call of the worker's loop, so what it remembers of an attempt goes with that."""

    def __init__(
        self,
        start_of: Callable[[Assignment], Start] | None = None,
        take_sibling: Callable[[], int | None] = lambda: None,
    ) -> None:
        """With its worker's `start_of`, it can claim a step in the commit that stores the result before.

        If that result queues nothing, `take_sibling` may give the id of an attempt that waits for the worker's slot.
        """
        self._start_of, self._take_sibling = start_of, take_sibling
        self._taken: dict[str, _Taken] = {}

    def describe(self, attempt_id: int, token: str) -> Assignment | ServerWork | Failure | None:
        attempt = queued_attempt(attempt_id)
        if not (attempt and _awaits_worker(attempt, attempt.execution)):
            return None
        if isinstance(step := plan_of(attempt.execution.version_id).by_id[attempt.step], ApprovalStep):
            return ServerWork(None, partial(_open_checkpoint, attempt, step))
        with paced(attempt.execution.workspace_id):
            work = _work_of(attempt, token)
        self._taken[token] = _Taken(attempt)
        return work

    def claim(self, token: str, start: Start) -> Claim | None:
        attempt = self._taken.pop(token).attempt
        claimed = in_shared_transition(attempt.execution, partial(claim_with_receipt, attempt, token, start))
        release_connection()
        return self._admit(attempt, token, *claimed) if claimed else None

    def claim_within(self, transition: Transition, attempt: Attempt, token: str) -> Callable[[], Next]:
        """Claim the attempt if that is quick. Call the answer after the commit, for what to tell the worker."""
        if (
            self._start_of
            and not leases.closing
            and _is_quick_to_prepare(attempt)
            and isinstance(work := _work_of(attempt, token), Assignment)
            and (claimed := claim_with_receipt(attempt, token, self._start_of(work), transition))
        ):
            return lambda: Next(attempt.pk, (work, self._admit(attempt, token, *claimed)))
        return partial(Next, attempt.pk)

    def _admit(self, attempt: Attempt, token: str, deadline: float | None, files: list[Attachment]) -> Claim:
        """Once a claim is committed."""
        # An agent that goes on after a pause may have used a file up itself.
        approved = [each for each in files if not (attempt.started_at and each.is_used_up)]
        # Only now that it is claimed does no other program run that could change them.
        problem = tampering(attempt.execution, approved)
        self._taken[token] = _Taken(attempt, [] if problem else approved)
        try:
            make_folders(attempt.execution)
        except OSError as error:
            return Claim(deadline, refusal_of(error))
        return Claim(deadline, Failure(problem, retryable=False) if problem else None)

    def renew(self, attempt_ids: Mapping[str, int]) -> Renewal:
        return Renewal(_deadline(), *renew_held(attempt_ids, lease_end))

    def fetch(self, token: str, digest: str) -> str:
        return b64encode(_pack(self._taken[token].attempt, digest)).decode()

    def settle_lock(self, token: str, offered: str | None) -> str | None:
        attempt = self._taken[token].attempt
        with _while_running():
            program = program_of(program_step(attempt), attempt.execution.pins)
            return lock_of(attempt.execution.version_id, program, offered)

    def finish(self, token: str, run_result: RunResult | Suspended, next_token: str | None) -> Next | None:
        """Record the result. The work must not be repeated, so a full disk or a busy database is waited out."""
        taken = self._taken.pop(token)
        attempt, used_up = taken.attempt, changed_files(taken.attempt.execution, taken.approved)
        run_result = with_clash(attempt, run_result)
        # The same one, however often the transition is tried.
        sibling = cache(self._take_sibling)
        while True:
            try:
                following = in_shared_transition(
                    attempt.execution,
                    before=partial(give_back, attempt, token, run_result, used_up),
                    after=partial(self._take_next, next_token, sibling),
                )
                break
            except (*UNAVAILABLE, OSError) as error:
                if leases.closed:
                    raise
                logger.error("The result of %s cannot be stored yet: %s", attempt.name, error)
                release_connection()
                time.sleep(1)
        release_connection()
        return following() if following else None

    def _take_next(
        self, token: str | None, sibling: Callable[[], int | None], transition: Transition
    ) -> Callable[[], Next] | None:
        if not token:
            return None
        if not (attempt := transition.take_queued()):
            if not (sibling_id := sibling()):
                return None
            attempt, execution = rows.fetch(Attempt, sibling_id), transition.execution
            if not (attempt and attempt.execution_id == execution.pk and _awaits_worker(attempt, execution)):
                return partial(Next, sibling_id)
            attempt.execution = execution
        return self.claim_within(transition, attempt, token)


def _awaits_worker(attempt: Attempt, execution: Execution) -> bool:
    # A restart can come between the reading of its row and of its execution's.
    return attempt.state == State.PENDING and not attempt.label and is_under_way(execution, attempt)


def renew_held(
    attempt_ids: Mapping[str, int], until: Callable[[], datetime]
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Returns the tokens that were renewed, and those that are revoked."""
    attempts = Attempt.objects.filter(pk__in=attempt_ids.values())
    with write(alone=False):
        # Waiting for one row would put every lease at risk, and could deadlock with a cancel.
        ours = attempts.filter(lease_token__in=attempt_ids).select_for_update(skip_locked=True, no_key=True)
        free = dict(ours.values_list("pk", "lease_token"))
        Attempt.objects.filter(pk__in=list(free)).update(lease_until=until())
        found = {pk: (state, token) for pk, state, token in attempts.values_list("pk", "state", "lease_token")}
    # An attempt is still the worker's while it is unclaimed, or runs under its token.
    revoked = (
        token for token, pk in attempt_ids.items() if found.get(pk) not in ((State.PENDING, ""), (State.RUNNING, token))
    )
    return tuple(free.values()), tuple(revoked)


def renew_leases() -> None:
    leases.renew(DatabaseCoordinator())


@contextmanager
def _while_running() -> Iterator[None]:
    """Use the database for a worker, which knows nothing of its errors and then goes on for a long time."""
    try:
        yield
    except UNAVAILABLE as error:
        raise OSError(errno.EAGAIN, "the database did not answer") from error
    finally:
        release_connection()


def _pack(attempt: Attempt, digest: str) -> bytes:
    with _while_running():
        return pack_with(attempt.execution, digest)


def _is_quick_to_prepare(attempt: Attempt) -> bool:
    """Whether that can be done inside a transition: it locks no drive, packs no files and asks no container engine.

    A flow with contracts gets its working tree only after its first transition, and the protections must see that.
    """
    plan = plan_of(attempt.execution.version_id)
    step = plan.by_id[attempt.step]
    return isinstance(step, RunStep) and not (
        plan.drive or plan.files or plan.contracts or step.program.mounts or step.program.image
    )


def _deadline() -> float | None:
    """In a cluster, others give an attempt up once its lease lapses. Its holder does so a little earlier."""
    return time.time() + settings.LEASE_SECONDS * 0.9 if settings.CLUSTER else None


def queued_attempt(attempt_id: int) -> Attempt | None:
    attempt = rows.fetch(Attempt, attempt_id)
    if attempt and attempt.state == State.PENDING and (execution := rows.fetch(Execution, attempt.execution_id)):
        attempt.execution = execution
        return attempt
    return None


def _work_of(attempt: Attempt, token: str) -> Assignment | ServerWork | Failure:
    handover = handover_for(attempt)
    try:
        spec, agent = job_for(attempt, token), agent_behind(attempt)
        if isinstance(agent, ModelAgent):
            return _model_work(attempt, token, agent, spec, handover)
        return Assignment(spec, handover)
    except (RefusalError, ActionError, OSError) as error:
        return refusal_of(error)


def _model_work(
    attempt: Attempt, token: str, agent: ModelAgent, spec: JobSpec, handover: Handover | None
) -> ServerWork:
    job = spec.as_job(shared_for(handover, by_tool=True) if handover else None)
    host = configured_host().for_steps_of(spec.workspace, is_trusted=spec.is_trusted)
    job = with_places(job, host)
    model_run = set_up(agent, job, host, attempt.execution.workspace)

    def run(stop: Stop) -> RunResult | Suspended:
        # Only now, so that a server which runs no model agent never loads their libraries.
        from executions.agents.running import run_model

        work = partial(run_model, model_run, Ledger(attempt, token, stop), stop, handover)
        if handover:
            return with_handover(handover, work, is_resumed=bool(attempt.started_at))
        return with_supplies(job, host, partial(_pack, attempt), work) if job.packs else work()

    return ServerWork(Start(model_run.confinement, prompt=model_run.prompt), run)


def claim_with_receipt(
    attempt: Attempt, token: str, start: Start, transition: Transition, **holder: object
) -> _Claimed | None:
    deadline = _deadline()
    if not claim(transition, attempt, token, start.confinement or attempt.confinement, list(start.command), **holder):
        return None
    if isinstance(step := program_step(attempt), AgentStep):
        open_receipt(attempt, step, start.prompt)
    return deadline, approved_files(transition.execution, attempt.step)


def give_back(
    attempt: Attempt, token: str, run_result: RunResult | Suspended, used_up: list[Attachment], transition: Transition
) -> list[EngineEvent]:
    mark_used_up(used_up)
    if isinstance(run_result, Pause):
        pause(transition, attempt, token, run_result)
        return []
    assert isinstance(run_result, RunResult)
    if run_result.answer is not None:
        keep_answer(attempt, token, run_result.answer)
    if isinstance(run_result, Fulfilled):
        keep(attempt, token, run_result.accepted)
    return hand_in(transition, attempt, token, run_result.result) or []


def _open_checkpoint(attempt: Attempt, step: ApprovalStep, stop: Stop) -> None:
    """Open a request that shows the work so far. That only reads, so it needs no claim and can be repeated."""
    # The sweeper sends the message again while git works on a large tree.
    if _gathering.setdefault(attempt.pk, stop) is not stop:
        return
    try:
        evidence = gather(attempt, stop)
    finally:
        del _gathering[attempt.pk]
    if stop.requested:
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
