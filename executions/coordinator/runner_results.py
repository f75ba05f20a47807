"""Taking in what a runner sends. Nothing in it is trusted, and it is masked for the secrets that the runner lacks."""

import os
from collections.abc import Collection
from dataclasses import replace
from io import BytesIO
from pathlib import Path

from django.conf import settings

from executions.content.members import MAX_MEMBERS, ContentError
from executions.content.mirroring import Parcel, read_changes
from executions.coordinator.clashes import ClashError, take_changes
from executions.coordinator.jobs import agent_behind, json_reads_of, secrets_to_hide
from executions.engine.result import Failure, Success, outputs_problem
from executions.engine.step_json import MAX_JSON_BYTES, StepJson, kept_json
from executions.files.paths import log_file, parcel_file
from executions.models import Attempt
from executions.worker.programs.attempt import MAX_ANSWER_BYTES, RunResult, after_the_work, with_problem
from executions.worker.programs.json_file import given_json
from executions.worker.programs.log import HEAD_BYTES, TAIL_BYTES
from executions.worker.programs.masking import Masker, masked
from executions.worker.remote.calls import Ending, LogPlace
from flows.base.disk import MIB, WAYS_TO_MAKE_ROOM, data_disk
from flows.base.errors import TooLargeError
from flows.base.write import release_connection
from flows.language.output_schemas import check_fit
from flows.language.requests import LONGEST_RETRY_AFTER
from flows.language.wording import clipped

# With room for Sayso's own notes in it.
_MAX_LOG_BYTES = HEAD_BYTES + TAIL_BYTES + MIB
_MAX_CHANGES_BYTES = 64 * MIB
_MAX_REASON_CHARACTERS = 4000
_BLOCK_BYTES = 4096
_NO_ROOM = f"The server's disk has no room for the step's files. {WAYS_TO_MAKE_ROOM}"


def append_log(attempt: Attempt, place: LogPlace, data: bytes, *, is_last: bool) -> LogPlace:
    """The runner keeps the place, so any server can go on from there, and what comes twice is written once."""
    hidden, output = secrets_to_hide(attempt.execution), bytearray()
    release_connection()
    # All count as withheld, or the runner could spell one out from how much is held back.
    masker = Masker(hidden, output.extend, hidden, covered=min(place.covered, len(data)))
    masker.write(data)
    if is_last:
        masker.finish()
    del output[max(_MAX_LOG_BYTES - place.written, 0) :]
    if _write_at(log_file(attempt), place.written, bytes(output)) < place.written:
        # A power cut has taken the end of this copy.
        return LogPlace()
    return LogPlace(place.read + len(data) - masker.held_bytes, place.written + len(output), masker.covered)


def append_parcel(attempt: Attempt, offset: int, data: bytes) -> int:
    if not _has_room(len(data), offset + len(data)):
        parcel_file(attempt).unlink(missing_ok=True)
        raise TooLargeError(_NO_ROOM)
    return _write_at(parcel_file(attempt), offset, data)


def _write_at(path: Path, offset: int, data: bytes) -> int:
    """Add the part of the data that the file lacks, unless that would leave a gap. Returns the file's size."""
    descriptor = os.open(path, os.O_WRONLY | os.O_CREAT, 0o666)
    try:
        size = os.fstat(descriptor).st_size
        while offset <= size < offset + len(data):
            size += os.pwrite(descriptor, data[size - offset :], size)
        return size
    finally:
        os.close(descriptor)


def _has_room(size: int, in_all: int) -> bool:
    """As on the server, a step may still write a little to a disk that is down to its reserve."""
    return in_all <= MIB or data_disk(settings.DATA_DIR).has_room_for(size)


def unpack(attempt: Attempt, ending: Ending) -> tuple[RunResult, set[str]]:
    """Make the step's changes to /flow. Returns its result, and the paths that it changed."""
    hidden, paths = secrets_to_hide(attempt.execution), set[str]()
    result = _checked(ending.result, hidden)
    release_connection()
    try:
        with parcel_file(attempt).open("rb") if ending.parcel_bytes else BytesIO() as file:
            parcel = Parcel(file)
            parcel.index()
            if ending.changes:
                _change_files(attempt, parcel.whole(ending.changes, _MAX_CHANGES_BYTES), parcel, paths)
            if ending.json:
                result = replace(result, json=_kept(attempt, ending, parcel.whole(ending.json, MAX_JSON_BYTES), hidden))
    except ClashError as clash:
        result = with_problem(result, _hidden_in(str(clash), hidden))
    except (ContentError, ValueError) as error:
        result = with_problem(result, _hidden_in(f"What the runner sent back cannot be used. {error}", hidden))
    except OSError as error:
        result = with_problem(result, f"The step's files could not be stored: {error.strerror}.")
    answer = ending.answer if isinstance(result, Success) and agent_behind(attempt) else None
    return RunResult(result, answer and _hidden_in(answer[:MAX_ANSWER_BYTES], hidden)), paths


def _checked(result: Success | Failure, hidden: Collection[str]) -> Success | Failure:
    """Only what a program's result can hold."""
    if problem := outputs_problem(result.outputs):
        return after_the_work(_hidden_in(problem, hidden))
    reason = clipped(_hidden_in(result.reason, hidden), _MAX_REASON_CHARACTERS)
    outputs = {key: _hidden_in(value, hidden) for key, value in result.outputs.items()}
    if isinstance(result, Failure):
        retry_after = min(max(result.retry_after, 0), LONGEST_RETRY_AFTER)
        return Failure(reason, result.retryable, outputs, retry_after=retry_after)
    has_mask = frozenset(key for key, value in outputs.items() if key in result.masked or value != result.outputs[key])
    return Success(outputs, reason, masked=has_mask)


def _hidden_in(text: str, hidden: Collection[str]) -> str:
    return masked(text.encode(), hidden).decode(errors="replace").replace("\0", "\N{REPLACEMENT CHARACTER}")


def _kept(attempt: Attempt, ending: Ending, document: bytes, hidden: Collection[str]) -> StepJson:
    given, agent = given_json(document, hidden), agent_behind(attempt)
    if agent and agent.output_schema:
        check_fit(agent.output_schema, given.compact)
    is_masked = given.is_masked or ending.json_is_masked
    return kept_json(given.compact, json_reads_of(attempt), attempt.execution.store.put_bytes, is_masked=is_masked)


def _change_files(attempt: Attempt, encoded: bytes, parcel: Parcel, paths: set[str]) -> None:
    changes = read_changes(encoded)
    # One content can be named any number of times.
    size = sum(parcel.size_of(digest) for change in changes if (digest := change.new_content))
    if sum(change.after is not None for change in changes) > MAX_MEMBERS:
        raise ContentError(f"It has more than {MAX_MEMBERS:,} files and folders, which is the limit.")
    if not _has_room(size + len(changes) * _BLOCK_BYTES, size + len(changes) * _BLOCK_BYTES):
        raise ContentError(_NO_ROOM)
    take_changes(attempt.execution, changes, parcel, paths)
