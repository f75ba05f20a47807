"""The server's answers to one runner. It reaches only attempts of its workspace and labels, and those that it holds."""

import os
from base64 import b64encode
from collections.abc import Iterator, Mapping
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from pathlib import Path

import msgspec
from django.conf import settings
from django.db.models import BooleanField, Count, ExpressionWrapper, F, Q, QuerySet

from executions.approvals.approved_files import approved_files, tampering
from executions.approvals.attachments import changed_files
from executions.content.members import ContentError
from executions.content.mirroring import framed_files, portable
from executions.content.store import digest_of
from executions.coordinator.attempts import claim_with_receipt, give_back, queued_attempt, renew_held
from executions.coordinator.batches import in_shared_transition
from executions.coordinator.claims import RUNNER_GOES_ON, release, runner_lease_end
from executions.coordinator.clashes import changing_files, mirror_of
from executions.coordinator.jobs import job_for, make_folders, program_step
from executions.coordinator.late_results import take_up
from executions.coordinator.runner_results import append_log, append_parcel, unpack
from executions.coordinator.supplies import lock_of, pack_with
from executions.engine.events import EngineEvent
from executions.engine.result import Failure
from executions.engine.states import State
from executions.files.paths import flow_folder, parcel_file
from executions.models import Attempt, Receipt
from executions.runtime.broadcast import label_topic
from executions.store.transition import Transition, begin_transition
from executions.worker.packages import MAX_LOCK_BYTES
from executions.worker.programs.job import JobSpec, RefusalError
from executions.worker.programs.launch import refusal_of
from executions.worker.programs.supervision import STOPPED
from executions.worker.protocol import Renewal, Start
from executions.worker.remote.calls import Ending, LogPlace, Taken
from flows.base import rows
from flows.base.errors import ActionError, InvalidError
from flows.base.rows import prepared
from flows.base.write import release_connection, write
from flows.definitions.pins import program_of
from flows.language.program import SECRETS
from flows.language.text import is_storable
from flows.workspaces import runners
from flows.workspaces.models import Runner

# Of the attempts that were found to wait for something else, this many are offered again at once.
_MOST_WAITING = 100


class NotHeldError(Exception):
    pass


class RunnerCoordinator:
    """The `Server` of `executions.worker.remote.calls`."""

    def __init__(self, runner: Runner, process: str) -> None:
        self._runner, self._process = runner, process

    def offers(self, slots: int, secrets: tuple[str, ...], free: int, passed: tuple[int, ...]) -> tuple[int, ...]:
        runners.note_offer(self._runner, slots, sorted(secrets))
        queued = (row for label in self._runner.labels for row in _queued_for(self._runner.workspace_id, label))
        found = sorted(set(queued))
        ready = [pk for waits, pk in found if not (waits or pk in passed)]
        return *ready[:free], *[pk for waits, pk in found if waits and pk not in passed][:_MOST_WAITING]

    def leave(self) -> None:
        runners.note_leaving(self._runner, self._process)

    def take(self, attempt_id: int, token: str) -> Taken | None:
        token = self._stored(token)
        if (attempt := queued_attempt(attempt_id)) and self._may_take(attempt):
            in_shared_transition(attempt.execution, partial(self._claim, attempt, token))
        # Also by an earlier call, whose answer was lost.
        if not ((attempt := _holding.first(token)) and attempt.lease_token):
            return None
        taken = self._describe(attempt, token) if attempt.state == State.RUNNING else STOPPED
        if isinstance(taken, Taken):
            return taken
        with begin_transition(attempt.execution_id) as transition:
            rows.update(Attempt, {"id": attempt.pk}, runner_token=None)
            release(transition, attempt, token, taken)
        return None

    def _may_take(self, attempt: Attempt) -> bool:
        return attempt.execution.workspace_id == self._runner.workspace_id and attempt.label in self._runner.labels

    def _claim(self, attempt: Attempt, token: str, transition: Transition) -> bool:
        if _holding.first(token):
            return False
        where = {"runner": self._runner.name, "runner_token": token, "node": "", "lease_until": runner_lease_end()}
        return bool(claim_with_receipt(attempt, token, Start(), transition, **where))

    def _describe(self, attempt: Attempt, token: str) -> Taken | Failure:
        execution = attempt.execution
        approved = approved_files(execution, attempt.step)
        try:
            spec = job_for(attempt, token, self._runner.secrets)
            make_folders(execution)
        except (RefusalError, ActionError, OSError) as error:
            return refusal_of(error)
        if problem := tampering(execution, approved):
            return Failure(problem, retryable=False)
        # Approved work may have deleted one.
        digests = {file.path: file.digest for file in approved if os.path.lexists(spec.folder / file.path)}
        with os.scandir(spec.folder) as found:
            return Taken(_for_a_runner(spec), any(found), digests, _seconds())

    def begin(self, token: str, confinement: str, command: tuple[str, ...], prompt: str) -> bool:
        attempt = self._own(token)
        running = {"id": attempt.pk, "lease_token": attempt.runner_token, "state": State.RUNNING}
        with write(alone=False):
            if not rows.update(
                Attempt, running, confinement=confinement, command=list(command), lease_until=runner_lease_end()
            ):
                return False
            if prompt:
                Receipt.objects.filter(attempt=attempt).update(prompt_digest=prompt)
        return True

    def renew(self, attempt_ids: Mapping[str, int]) -> tuple[Renewal, float]:
        given = {self._stored(token): token for token in attempt_ids}
        own = Attempt.objects.filter(execution__workspace=self._runner.workspace_id, pk__in=attempt_ids.values())
        ids = set(own.exclude(label="").values_list("pk", flat=True))
        wanted = {stored: attempt_ids[token] for stored, token in given.items() if attempt_ids[token] in ids}
        renewed, revoked = renew_held(wanted, runner_lease_end)
        revoked += tuple(given.keys() - wanted.keys())
        return Renewal(None, *(tuple(given[each] for each in tokens) for tokens in (renewed, revoked))), _seconds()

    def fetch(self, token: str, digest: str) -> str:
        return b64encode(pack_with(self._leased(token).execution, digest)).decode()

    def settle_lock(self, token: str, offered: str | None) -> str | None:
        attempt = self._leased(token)
        if offered and not (is_storable(offered) and len(offered) <= MAX_LOCK_BYTES):
            raise InvalidError("That is no list of packages.")
        program = program_of(program_step(attempt), attempt.execution.pins)
        return lock_of(attempt.execution.version_id, program, offered, attempt.label)

    def list_files(self, token: str) -> Iterator[bytes]:
        mirror = mirror_of(flow_folder(self._leased(token).execution))
        release_connection()
        try:
            return iter([msgspec.json.encode(portable(mirror.scan()))])
        except ContentError as error:
            raise InvalidError(str(error)) from None

    def read_files(self, token: str, paths: list[str]) -> Iterator[bytes]:
        return framed_files(flow_folder(self._leased(token).execution), paths)

    def append_log(self, token: str, place: LogPlace, is_last: bool, data: bytes) -> LogPlace:
        return append_log(self._own(token), place, data, is_last=is_last)

    def append_parcel(self, token: str, offset: int, data: bytes) -> int:
        return append_parcel(self._own(token), offset, data)

    def finish(self, token: str, ending: Ending) -> bool:
        attempt = self._own(token)
        parcel = parcel_file(attempt)
        with changing_files(attempt.execution) if ending.changes else nullcontext():
            if ending.parcel_bytes and not (parcel.exists() and parcel.stat().st_size == ending.parcel_bytes):
                return False
            is_settled = self._finish(token, ending)
        if is_settled:
            parcel.unlink(missing_ok=True)
        return is_settled

    def _finish(self, token: str, ending: Ending) -> bool:
        attempt, token = self._own(token), self._stored(token)
        if not attempt.lease_token:
            if not (successor := take_up(attempt, ending, partial(self._claim, token=token))):
                return True
            reason = f"This is the result of attempt {attempt.n}, which its runner delivered late. Nothing ran again."
            attempt, ending = successor, replace(ending, result=replace(ending.result, reason=reason))
        held = {"id": attempt.pk, "lease_token": token}
        if ending.changes:
            # No other attempt takes its place while its files are written.
            with write(alone=False):
                if not rows.update(Attempt, held, lease_until=runner_lease_end()):
                    return False
        run_result, paths = unpack(attempt, ending)
        touched = (file for file in approved_files(attempt.execution, attempt.step) if file.path in paths)
        used_up = changed_files(attempt.execution, touched)

        def hand_in(transition: Transition) -> list[EngineEvent]:
            is_held = rows.update(Attempt, held, runner_token=None)
            return give_back(attempt, token, run_result, used_up, transition) if is_held else []

        return in_shared_transition(attempt.execution, lambda _: not _holding.first(token), before=hand_in)

    def _stored(self, token: str) -> str:
        """The token as the database has it. No other runner, and no worker, can come to the same."""
        return digest_of(f"{self._runner.pk} {token}")[-32:]

    def _own(self, token: str) -> Attempt:
        """The attempt that it took and has not finished, even if that has been given up for lost."""
        if not (attempt := _holding.first(self._stored(token))):
            raise NotHeldError
        return attempt

    def _leased(self, token: str) -> Attempt:
        if not (attempt := self._own(token)).lease_token:
            raise NotHeldError
        return attempt


def queued_by_topic() -> dict[str, int]:
    counts = _for_runners().values_list("execution__workspace", "label").annotate(Count("pk"))
    return {label_topic(workspace_id, label): count for workspace_id, label, count in counts}


def _for_runners() -> QuerySet[Attempt]:
    return Attempt.objects.filter(state=State.PENDING).exclude(label="")


@prepared
def _queued_for(workspace_id: int, label: str) -> QuerySet[Attempt, tuple[bool, int]]:
    """Each with whether it was found to wait for something else."""
    waits = ExpressionWrapper(~Q(reason=""), BooleanField())
    # As a sum, or SQLite would start from the workspace and go through its whole history.
    queued = _for_runners().annotate(waits=waits, workspace=F("execution__workspace_id") + 0)
    queued = queued.filter(label=label, workspace=workspace_id)
    return queued.order_by("waits", "queued_at").values_list("waits", "pk")[:2048]


@prepared
def _holding(token: str) -> QuerySet[Attempt]:
    return Attempt.objects.filter(runner_token=token).select_related("execution")


def _seconds() -> float:
    return float(settings.LEASE_SECONDS * RUNNER_GOES_ON)


def _for_a_runner(spec: JobSpec) -> JobSpec:
    """A job knows the secrets of all its execution, to mask them. Here the server does that, so it keeps them."""
    given = tuple(value for name, value in spec.scope.items() if name.startswith(SECRETS))
    no_folders = replace(spec, key="", folder=Path(), log=Path(), store=None)
    return replace(no_folders, secrets=given, withheld=(), is_trusted=False, is_followed=False)
