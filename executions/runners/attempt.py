"""Running one attempt from its start to its result."""

import errno
from collections.abc import Sequence
from dataclasses import dataclass

from executions.engine.result import Failure, Result
from executions.runners.folders import write_file
from executions.runners.job import Job
from executions.runners.launch import Launch
from executions.runners.log import Log
from executions.runners.masking import Masker
from executions.runners.outputs_file import read_outputs
from executions.runners.reasons import TOO_LONG, start_failure
from executions.runners.runner import Runner
from executions.runners.scratch import fresh_scratch
from executions.runners.stop import Stop
from executions.runners.supervision import STOPPED, Supervisor

MAX_ANSWER_BYTES = 1024 * 1024


@dataclass(frozen=True, slots=True)
class Outcome:
    result: Result
    # What an agent printed, if it succeeded.
    answer: str | None = None
    prompt: str | None = None


def run(launch: Launch, stop: Stop) -> Outcome:
    """Block until the step and all its descendants have ended. A sandbox dies with the thread that calls this."""
    runner = launch.runner
    prompt = runner.command.prompt
    answer = bytearray()
    result = _result_of(runner, stop, answer)
    if prompt is None or isinstance(result, Failure):
        return Outcome(result, prompt=prompt)
    if failure := _save_answer(runner.job, bytes(answer)):
        return Outcome(failure, prompt=prompt)
    # PostgreSQL cannot store a NUL.
    return Outcome(result, answer.decode(errors="replace").replace("\0", "\N{REPLACEMENT CHARACTER}"), prompt)


def _result_of(runner: Runner, stop: Stop, answer: bytearray) -> Result:
    try:
        with Log(runner.job.log) as log, fresh_scratch(runner.job.key) as scratch:
            if stop.requested:
                return STOPPED
            return _run_program(runner, stop, log, answer) or read_outputs(scratch, runner.job.secrets)
    except OSError as error:
        return _system_failure(error, runner.command.argv)


def _system_failure(error: OSError, argv: Sequence[str]) -> Failure:
    if error.errno == errno.E2BIG:
        return TOO_LONG
    if error.filename in argv[:1]:
        return start_failure(error.filename, str(error.strerror))
    subject = f" ({error.filename})" if error.filename else ""
    return Failure(f"The step could not be run: {error.strerror}{subject}.")


def _run_program(runner: Runner, stop: Stop, log: Log, answer: bytearray) -> Failure | None:
    def log_and_collect(chunk: bytes) -> None:
        log.write(chunk)
        answer.extend(chunk[: MAX_ANSWER_BYTES + 1 - len(answer)])

    prompt = runner.command.prompt
    output = Masker(runner.job.secrets, log.write if prompt is None else log_and_collect)
    errors = Masker(runner.job.secrets, log.write)
    with runner.start() as child:
        process = child.process
        supervisor = Supervisor(runner.job, child, stop)
        if process.stdout:
            supervisor.copy(process.stdout, output.write)
        if process.stderr:
            supervisor.copy(process.stderr, errors.write)
        if process.stdin and prompt is not None:
            supervisor.feed(process.stdin, prompt.encode())
        interruption = supervisor.watch()
        output.finish()
        errors.finish()
        return interruption or (child.failure(log.last_words()) if process.returncode else None)


def _save_answer(job: Job, answer: bytes) -> Failure | None:
    if len(answer) > MAX_ANSWER_BYTES:
        return Failure("The answer is longer than 1 MiB; have the agent put large results in files under /flow.")
    if job.answer_file:
        try:
            write_file(job.folder, job.answer_file, answer)
        except OSError as error:
            return Failure(f"The answer could not be written to /flow/{job.answer_file}: {error.strerror}.")
    return None
