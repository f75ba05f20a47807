"""The coordinator as a runner's worker sees it: the server, and the files and logs that pass to and from it."""

import errno
import logging
import threading
import time
from collections.abc import Callable, Mapping
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any, cast

import msgspec

from executions.content.members import ContentError
from executions.content.mirroring import Listing, Mirror, Parcel, changes_between, portable
from executions.content.store import digest_of
from executions.engine.result import Failure, Success, lost
from executions.worker.leases import job_key, leases
from executions.worker.programs.attempt import RunResult, with_problem
from executions.worker.programs.job import JobSpec
from executions.worker.programs.launch import end_leftovers
from executions.worker.programs.supervision import STOPPED
from executions.worker.protocol import Assignment, Claim, Renewal, Start, Suspended
from executions.worker.remote.calls import Ending, Taken
from executions.worker.remote.connection import Answer, Connection
from executions.worker.remote.flow_folders import FlowFolders
from executions.worker.remote.outbox import Outbox, check_for_secrets
from flows.language.program import SECRETS
from flows.language.wording import quoted
from sayso_client.errors import RefusedError, SaysoError, UnreachableError

logger = logging.getLogger(__name__)


@dataclass
class _Held:
    taken: Taken
    outbox: Outbox
    mirror: Mirror
    # What /flow held when the program started. None if it was not laid out.
    before: Listing | None = None
    while_running: ExitStack = field(default_factory=ExitStack)


class RemoteCoordinator:
    def __init__(self, connection: Connection, folder: Path, own_secrets: Mapping[str, str]) -> None:
        self._connection, self._server, self._own_secrets = connection, connection.server, own_secrets
        self._outboxes = folder / "attempts"
        self._outboxes.mkdir(exist_ok=True)
        self.folders = FlowFolders(folder / "flow")
        # Until the server has said.
        self.lease_seconds = 1.0
        self._held: dict[str, _Held] = {}
        # The tokens of the attempts whose ending is on its way.
        self._delivering: set[str] = set()

    def describe(self, attempt_id: int, token: str) -> Assignment | None:
        """The server claims the attempt here already, since it sends secrets to none but their holder."""
        try:
            taken = self._connection.persistently(partial(self._server.take, attempt_id, token), lambda: leases.closed)
        except SaysoError:
            return None
        if taken is None:
            return None
        spec, self.lease_seconds = taken.spec, taken.seconds
        outbox = Outbox.open(self._outboxes, attempt_id, token, self._connection, bool(spec.program.image))
        self._held[token] = held = _Held(taken, outbox, self.folders.borrow(spec.execution))
        given = {name: value for name, value in self._own_secrets.items() if name in spec.program.secrets()}
        here = replace(
            spec,
            key=job_key(token),
            folder=held.mirror.root,
            log=outbox.log,
            store=outbox.store,
            scope={**spec.scope, **{SECRETS + name: value for name, value in given.items()}},
            secrets=(*spec.secrets, *self._own_secrets.values()),
            withheld=tuple(set(self._own_secrets.values()) - set(given.values())),
        )
        return Assignment(here, None)

    def claim(self, token: str, start: Start) -> Claim:
        held = self._held[token]
        if not start.confinement:
            return Claim(None)

        def begin() -> Claim:
            sent, prompt = time.time(), "" if start.prompt is None else digest_of(start.prompt)
            may_run = self._server.begin(token, cast(Any, start.confinement), start.command, prompt)
            return Claim(sent + held.taken.seconds) if may_run else Claim(None, STOPPED)

        try:
            if _uses_files(held.taken.spec) and (refusal := self._lay_out(token, held)):
                return Claim(None, refusal)
            claim = self._while_held(token, begin)
        except (ContentError, RefusedError) as error:
            return Claim(None, Failure(f"The step could not be sent to its runner. {error}", retryable=False))
        except UnreachableError:
            return Claim(None, STOPPED)
        except OSError as error:
            return Claim(None, Failure(f"The runner could not lay out /flow: {error.strerror}."))
        logger.info("Step '%s' of %s starts.", held.taken.spec.step, held.taken.spec.execution)
        held.while_running.enter_context(held.outbox.sending_log())
        return claim

    def _lay_out(self, token: str, held: _Held) -> Failure | None:
        def list_files() -> Listing:
            try:
                return msgspec.json.decode(b"".join(self._server.list_files(token)), type=Listing)
            except msgspec.MsgspecError as error:
                raise UnreachableError(str(error)) from None

        def download(parcel: Parcel, paths: list[str]) -> list[str | None]:
            if leases.is_stopped(token) or len(got := parcel.add(self._server.read_files(token, paths))) != len(paths):
                raise UnreachableError("The files did not all arrive.")
            return got

        wanted = self._while_held(token, list_files) if held.taken.has_files else {}
        held.before = self.folders.lay_out(held.mirror, wanted, partial(self._while_held, token, download))
        for path, digest in held.taken.approved.items():
            if not ((found := held.before.get(path)) and (found.kind, found.content) == ("file", digest)):
                reason = f"The file {quoted(path)} is not as it was approved, now that it has reached the runner."
                return Failure(reason, retryable=False)
        return None

    def _while_held(self, token: str, call: Callable[..., Answer], *arguments: object) -> Answer:
        return self._connection.persistently(partial(call, *arguments), partial(leases.is_stopped, token))

    def renew(self, attempt_ids: Mapping[str, int]) -> Renewal:
        sent = time.time()
        renewal, self.lease_seconds = self._server.renew(attempt_ids)
        return replace(renewal, deadline=sent + self.lease_seconds)

    def fetch(self, token: str, digest: str) -> str:
        return self._supply(token, self._server.fetch, digest)

    def settle_lock(self, token: str, offered: str | None) -> str | None:
        return self._supply(token, self._server.settle_lock, offered)

    def _supply(self, token: str, call: Callable[..., Answer], argument: object) -> Answer:
        try:
            return self._while_held(token, call, token, argument)
        except SaysoError as error:
            raise OSError(errno.EAGAIN, str(error).rstrip(".")) from None

    def finish(self, token: str, run_result: RunResult | Suspended, next_token: str | None) -> None:
        assert isinstance(run_result, RunResult)
        held = self._held.pop(token)
        self._delivering.add(token)
        with held.while_running:
            held.outbox.keep(ending := self._pack(held, run_result))
        spec, has_succeeded = held.taken.spec, isinstance(ending.result, Success)
        logger.info("Step '%s' of %s has %s.", spec.step, spec.execution, "succeeded" if has_succeeded else "failed")
        self._deliver(held.outbox, ending)

    def _pack(self, held: _Held, run_result: RunResult) -> Ending:
        mirror, spec = held.mirror, held.taken.spec
        try:
            changes = [] if held.before is None else changes_between(held.before, portable(mirror.scan()))
            if changes and not spec.program.secrets().isdisjoint(self._own_secrets):
                check_for_secrets(mirror.root, changes, self._own_secrets.values())
            ending = held.outbox.pack(run_result, mirror.root, changes)
        except (ContentError, OSError) as error:
            self.folders.discard(mirror)
            cause = f"{error.strerror}." if isinstance(error, OSError) else error
            return Ending(with_problem(run_result.result, f"None of the step's files has left its runner. {cause}"))
        self.folders.give_back(mirror, spec.execution)
        return ending

    def _deliver(self, outbox: Outbox, ending: Ending) -> None:
        try:
            outbox.deliver(ending)
        finally:
            self._delivering.discard(outbox.token)

    @property
    def has_late_results(self) -> bool:
        """While it has, the runner takes nothing, or it might run again the very step whose result it holds."""
        on_time = {each.token for each in leases.held() if time.time() < each.stop.deadline < float("inf")}
        return bool(self._delivering - on_time)

    def recover(self) -> None:
        """End what an earlier process left running, and deliver what it had yet to send."""
        for folder in self._outboxes.iterdir():
            outbox = Outbox(folder, self._connection)
            end_leftovers(job_key(outbox.token), in_container=outbox.has_container)
            self._delivering.add(outbox.token)
            threading.Thread(target=self._deliver_left_over, args=[outbox], daemon=True).start()

    def _deliver_left_over(self, outbox: Outbox) -> None:
        with suppress(OSError), leases.hold(outbox.attempt_id, outbox.token):
            self._deliver(outbox, outbox.kept() or Ending(Failure(lost("its runner stopped while it ran"))))


def _uses_files(spec: JobSpec) -> bool:
    return not spec.program.request or bool(spec.program.request.save_to)
