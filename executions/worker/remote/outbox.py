"""What an attempt on a runner has to send: its log and its ending. They stay on disk until the server has them."""

import logging
import os
import threading
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

import msgspec
from pydantic import TypeAdapter

from executions.content.folders import remove_tree
from executions.content.members import ContentError
from executions.content.mirroring import Change, framed, framed_files
from executions.content.store import Store, digest_of
from executions.engine.result import Failure, Success
from executions.worker.leases import leases
from executions.worker.programs.attempt import RunResult, with_problem
from executions.worker.programs.masking import holds_a_secret
from executions.worker.remote.calls import Ending, LogPlace
from executions.worker.remote.connection import Answer, Connection
from flows.language.wording import quoted
from sayso_client.errors import RefusedError, SaysoError, UnreachableError

logger = logging.getLogger(__name__)

_LOG_SECONDS = 0.2
_SENT_AT_ONCE = 4 * 1024 * 1024
_ENDING = TypeAdapter(Ending)


class Outbox:
    """Its folder is named for the attempt's id and token, which is all that a restarted runner needs."""

    def __init__(self, folder: Path, connection: Connection) -> None:
        attempt_id, self.token, *marks = folder.name.split(".")
        self.attempt_id, self.has_container = int(attempt_id), bool(marks)
        self.log, self.store = folder / "log", folder / "store"
        self._folder, self._parcel, self._ending = folder, folder / "parcel", folder / "ending.json"
        self._connection, self._server = connection, connection.server
        self._place, self._log_sent = LogPlace(), 0

    @classmethod
    def open(cls, parent: Path, attempt_id: int, token: str, connection: Connection, has_container: bool) -> "Outbox":
        folder = parent / f"{attempt_id}.{token}{'.container' * has_container}"
        folder.mkdir()
        return cls(folder, connection)

    @contextmanager
    def sending_log(self) -> Iterator[None]:
        ended = threading.Event()

        def keep_sending() -> None:
            while not ended.wait(_LOG_SECONDS):
                with suppress(SaysoError):
                    self._send_log(is_last=False)

        thread = threading.Thread(target=keep_sending, daemon=True)
        thread.start()
        try:
            yield
        finally:
            ended.set()
            thread.join()

    def _send_log(self, *, is_last: bool) -> None:
        size = self.log.stat().st_size if self.log.exists() else 0
        # The server holds back an end that could be the start of a secret, which is sent again with what follows.
        while (self._place.read if is_last else self._log_sent) < size:
            with self.log.open("rb") as file:
                file.seek(self._place.read)
                data = file.read(min(_SENT_AT_ONCE, size - self._place.read))
                end = file.tell()
            place = self._server.append_log(self.token, self._place, is_last and end == size, data)
            self._place, self._log_sent = place, end if place.read >= self._place.read else 0

    def pack(self, run_result: RunResult, root: Path, changes: list[Change]) -> Ending:
        result = run_result.result
        assert isinstance(result, Success | Failure)
        ending = Ending(replace(result, json=None), run_result.answer)
        if not (result.json or changes):
            return ending
        with self._parcel.open("wb") as file:
            if result.json:
                file.write(framed(content := result.json.content(lambda of: Store(self.store).path(of).read_bytes())))
                ending = replace(ending, json=digest_of(content), json_is_masked=result.json.is_masked)
            if changes:
                file.write(framed(content := msgspec.json.encode(changes)))
                file.writelines(framed_files(root, _new_files(changes)))
                ending = replace(ending, changes=digest_of(content))
            file.flush()
            os.fsync(file.fileno())
            return replace(ending, parcel_bytes=file.tell())

    def keep(self, ending: Ending) -> None:
        """On a full disk it is still delivered, from memory."""
        with suppress(OSError), self._ending.open("wb") as file:
            file.write(_ENDING.dump_json(ending))
            file.flush()
            os.fsync(file.fileno())

    def kept(self) -> Ending | None:
        with suppress(FileNotFoundError, ValueError):
            return _ENDING.validate_json(self._ending.read_bytes())
        return None

    def deliver(self, ending: Ending) -> None:
        """Return once the server has it all. If the runner stops first, it stays for the next start."""
        try:
            with suppress(RefusedError):
                self._persistently(self._send_log, is_last=True)
            try:
                self._send(ending)
            except RefusedError as error:
                self._send(Ending(with_problem(ending.result, f"The server refused the step's files. {error}")))
        except UnreachableError:
            logger.warning("A result is kept in %s, and is delivered when the runner starts again.", self._folder)
            return
        except RefusedError:
            # The attempt is finished already, or deleted, or the runner is revoked.
            pass
        remove_tree(self._folder)

    def _persistently(self, call: Callable[..., Answer], *arguments: object, **named: object) -> Answer:
        return self._connection.persistently(partial(call, *arguments, **named), lambda: leases.closed)

    def _send(self, ending: Ending) -> None:
        while True:
            sent = 0
            while sent < ending.parcel_bytes:
                with self._parcel.open("rb") as file:
                    file.seek(sent)
                    sent = self._persistently(self._server.append_parcel, self.token, sent, file.read(_SENT_AT_ONCE))
            if self._persistently(self._server.finish, self.token, ending):
                return


def check_for_secrets(root: Path, changes: list[Change], secrets: Collection[str]) -> None:
    """The runner's own secrets never reach the server, and a file cannot be masked without spoiling it."""
    if holds_a_secret([msgspec.json.encode(changes)], secrets):
        raise ContentError("The name of a file, or a link, holds one of the runner's own secrets.")
    for path in _new_files(changes):
        if holds_a_secret(framed_files(root, [path]), secrets):
            raise ContentError(f"{quoted(path)} holds one of the runner's own secrets. Keep such a file in $HOME.")


def _new_files(changes: list[Change]) -> Iterable[str]:
    """One path for each content that the server needs."""
    return {digest: change.path for change in changes if (digest := change.new_content)}.values()
