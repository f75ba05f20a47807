"""Running one attempt's program from its start to its result, within an agent's guardrails."""

import errno
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal, Protocol

from executions.content.folders import write_file
from executions.engine.result import Failure, Result, Success
from executions.worker.programs.confinement import Confinement
from executions.worker.programs.disk_watch import WAY_OUT, DiskWatch
from executions.worker.programs.job import Job, RefusalError, Stop
from executions.worker.programs.json_file import GivenJson, json_of_answer, read_json_file
from executions.worker.programs.launch import Launch
from executions.worker.programs.limiter import start_limited
from executions.worker.programs.log import Log, remark
from executions.worker.programs.masking import MASK, Masker
from executions.worker.programs.outputs_file import read_outputs
from executions.worker.programs.reasons import TOO_LONG, start_failure
from executions.worker.programs.scratch import SCRIPT
from executions.worker.programs.supervision import STOPPED, Sink, Supervisor
from executions.worker.programs.waiting_shell import SandboxError
from flows.base.disk import NO_ROOM
from flows.language.agents import Guardrails
from flows.language.patterns import first_match
from flows.language.wording import quoted

MAX_ANSWER_BYTES = 1024 * 1024

Rule = Literal["deny_input", "deny_output", "deny_tool_args"]


class Output(Protocol):
    """Where a program's streams go."""

    def write(self, chunk: bytes) -> None: ...

    def last_words(self) -> str: ...


@dataclass(frozen=True, slots=True)
class RunResult:
    result: Result
    # What an agent said, if it succeeded.
    answer: str | None = None


def run(launch: Launch, stop: Stop) -> RunResult:
    """Block until the step and all its descendants have ended. A sandbox dies with the thread that calls this."""
    try:
        with Log(launch.confinement.job.log) as log:
            if launch.prompt is None:
                return RunResult(run_into(log, launch, stop))
            return _run_agent(log, launch, launch.prompt, stop)
    except OSError as error:
        return RunResult(system_failure(error, launch.shown))


def run_into(log: Output, launch: Launch, stop: Stop, on_output: Sink | None = None) -> Success | Failure:
    """Run the program. Standard output goes to `on_output`, if there is one, in place of the log."""
    job = launch.confinement.job
    try:
        with launch.confinement.standby.scratch(job.key) as scratch:
            if stop.requested:
                return STOPPED
            if script := launch.confinement.command.script:
                (scratch / SCRIPT).write_bytes(script.encode())
            if failure := _run_program(launch.confinement, stop, log, on_output or log.write):
                return failure
            result = read_outputs(scratch, job.secrets)
            return after_the_work(result.reason) if isinstance(result, Failure) else _with_json(job, result, scratch)
    except OSError as error:
        return system_failure(error, launch.shown)
    except RefusalError as refusal:
        return Failure(str(refusal), retryable=False)


def _with_json(job: Job, result: Success, scratch: Path) -> Success | Failure:
    try:
        given = read_json_file(scratch, job.secrets) if job.store else None
        if given is None:
            return result
        return _refused_json(job, given) or replace(result, json=given.kept(job))
    except ValueError as error:
        return after_the_work(f"$SAYSO_JSON cannot be used. {error}")


def _refused_json(job: Job, given: GivenJson) -> Failure | None:
    texts = [given.compact.decode()] if job.guardrails.deny_output else []
    return breach(job.guardrails, "deny_output", "the JSON", texts)


def _run_program(confinement: Confinement, stop: Stop, log: Output, on_output: Sink) -> Failure | None:
    prompt = confinement.command.prompt
    output = Masker(confinement.job.secrets, on_output, confinement.job.withheld)
    errors = Masker(confinement.job.secrets, log.write, confinement.job.withheld)
    with start_limited(confinement, stop.deadline) as (child, limiter):
        process = child.process
        disk = DiskWatch(confinement.job, child)
        supervisor = Supervisor(confinement.job, child, stop, [limiter.check, disk.check])
        if process.stdout:
            supervisor.copy(process.stdout, output.write)
        if process.stderr:
            supervisor.copy(process.stderr, errors.write)
        if process.stdin and prompt is not None:
            supervisor.feed(process.stdin, prompt.encode())
        interruption = supervisor.watch()
        output.finish()
        errors.finish()
        failure, no_room = interruption, None
        if process.returncode and not interruption:
            exited = child.failure(log.last_words())
            no_room = disk.explained(exited, log.last_words())
            failure = limiter.breach() or no_room or exited
        # These failures have nothing to do with the network.
        other_causes = (STOPPED, supervisor.breach, limiter.breach(), no_room) if failure else ()
    for refusal in confinement.network.refusals():
        log.write(remark(refusal))
    return confinement.network.explained(failure) if failure and failure not in other_causes else failure


def system_failure(error: OSError, argv: Sequence[str]) -> Failure:
    if isinstance(error, SandboxError):
        return Failure(str(error.strerror))
    if error.errno == errno.E2BIG:
        return TOO_LONG
    if error.errno in NO_ROOM:
        # The program may well have finished, with only its results left to store.
        return Failure(f"The step's files could not be stored, since the disk is full. {WAY_OUT}", retryable=False)
    if error.filename in argv[:1]:
        return start_failure(error.filename, str(error.strerror))
    subject = f" ({error.filename})" if error.filename else ""
    return Failure(f"The step could not be run: {error.strerror}{subject}.")


def _run_agent(log: Log, launch: Launch, prompt: str, stop: Stop) -> RunResult:
    job, answer = launch.confinement.job, bytearray()
    # What a guardrail may yet refuse stays out of the log.
    holds_back = bool(job.guardrails.deny_output)

    def collect(chunk: bytes) -> None:
        answer.extend(chunk[: MAX_ANSWER_BYTES + 1 - len(answer)])
        if not holds_back:
            log.write(chunk)

    result = refused_prompt(job, prompt) or run_into(log, launch, stop, collect)
    if holds_back:
        if refused := breach(job.guardrails, "deny_output", "the answer", [answer.decode(errors="replace")]):
            return RunResult(refused)
        log.write(bytes(answer))
    try:
        return RunResult(result) if isinstance(result, Failure) else answered(job, result, bytes(answer))
    except ValueError as misfit:
        return RunResult(unusable_answer(misfit))


def unusable_answer(misfit: ValueError) -> Failure:
    return after_the_work(f"The answer cannot be used as JSON. {misfit}")


def refused_prompt(job: Job, prompt: str) -> Failure | None:
    return breach(job.guardrails, "deny_input", "the prompt", [prompt])


def answered(job: Job, result: Success, answer: bytes) -> RunResult:
    """Finish an agent's successful run: check its outputs against the guardrails, and save its answer.

    Raises ValueError if the answer must be JSON that fits a schema, and is not.
    """
    if job.output_schema and not result.json and len(answer) <= MAX_ANSWER_BYTES:
        given = json_of_answer(answer, job.secrets)
        if refused := _refused_json(job, given):
            return RunResult(refused)
        result = replace(result, json=given.kept(job))
    outputs = [f"{key}={value}" for key, value in result.outputs.items()] + [*result.outputs.values()]
    if failure := breach(job.guardrails, "deny_output", "an output", outputs) or _save_answer(job, answer):
        return RunResult(failure)
    if job.secrets and job.answer_file and MASK in answer:
        result = replace(result, reason=f"/flow/{job.answer_file} holds ***, which is how a secret is masked in it.")
    # PostgreSQL cannot store a NUL.
    return RunResult(result, answer.decode(errors="replace").replace("\0", "\N{REPLACEMENT CHARACTER}"))


def breach(guardrails: Guardrails, rule: Rule, subject: str, texts: list[str]) -> Failure | None:
    """Check texts against a guardrail. The reason names the pattern, and never repeats what it found."""
    try:
        pattern = first_match(getattr(guardrails, rule), texts)
        finding = pattern and f"{quoted(pattern)} matches {subject}"
    except TimeoutError as error:
        finding = f"{quoted(str(error))} took too long over {subject}, which counts as a match. Simplify the pattern"
    return Failure(f"Stopped by the guardrail {rule}: {finding}.", retryable=False) if finding else None


def _save_answer(job: Job, answer: bytes) -> Failure | None:
    if len(answer) > MAX_ANSWER_BYTES:
        return after_the_work("The answer is longer than 1 MiB; have the agent put large results in files under /flow.")
    if job.answer_file:
        try:
            write_file(job.folder, job.answer_file, answer)
        except OSError as error:
            return after_the_work(f"The answer could not be written to /flow/{job.answer_file}: {error.strerror}.")
    return None


def after_the_work(problem: str) -> Failure:
    """The work is done and only its report is at fault. A retry would do it all again, such as pay twice."""
    return Failure(f"{problem} The work itself was done, so it is not tried again.", retryable=False)


def with_problem(result: Result, problem: str) -> Failure:
    """The result of a program whose files or JSON could not be kept."""
    if isinstance(result, Failure):
        return replace(result, reason=f"{result.reason} {problem}", json=None)
    return after_the_work(problem)
