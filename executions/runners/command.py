"""What a step runs, with its templates filled in."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Self

from executions.runners.filling import FLOW, Piece, check_size, fill, joined
from executions.runners.job import SHARED, Job, RefusalError
from executions.runners.scratch import MOUNT_POINT, OUTPUTS, scratch_path
from executions.runners.shell.invocation import script_index
from executions.runners.shell.text import shell_text
from flows.spec.names import VARIABLE, VARIABLE_RULE

# Every process of an attempt inherits this variable, and can be found by it.
KEY_VARIABLE = "SAYSO_ATTEMPT_KEY"
BASH_OPTIONS = ("-euo", "pipefail", "-c")
SH_OPTIONS = ("-eu", "-c")
# At four bytes each, these still fit in one variable. A gate can pass on more.
_FEEDBACK_CHARACTERS = 30_000

FindProgram = Callable[[str], str | None]


@dataclass(frozen=True, slots=True, kw_only=True)
class Surroundings:
    """The machine as a step sees it under one runner."""

    flow_dir: str
    scratch_dir: str
    shared_dir: str
    # The variables that the step's own `env` is laid over.
    env: Mapping[str, str]
    find_program: FindProgram

    @classmethod
    def mounted(cls, env: Mapping[str, str], find_program: FindProgram) -> Self:
        return cls(flow_dir=FLOW, scratch_dir=MOUNT_POINT, shared_dir=SHARED, env=env, find_program=find_program)

    @classmethod
    def in_place(cls, job: Job, env: Mapping[str, str], find_program: FindProgram) -> Self:
        scratch, shared = str(scratch_path(job.key)), str(job.shared.folder) if job.shared else ""
        return cls(flow_dir=str(job.folder), scratch_dir=scratch, shared_dir=shared, env=env, find_program=find_program)


@dataclass(frozen=True, slots=True, kw_only=True)
class Command:
    argv: tuple[str, ...]
    env: Mapping[str, str]
    prompt: str | None


def build_command(job: Job, surroundings: Surroundings) -> Command:
    flow_dir = surroundings.flow_dir
    if job.shared:
        job = replace(job, scope={**job.scope, **_inside(surroundings.shared_dir, job.shared.names)})
    check_size(job.program.templates(), job.scope)
    words = _words(job, surroundings)
    argv = [joined(word) for word in words]
    values: dict[str, str] = {}
    if index := script_index(argv):
        argv[index], values = shell_text(words[index])
    return Command(
        argv=tuple(argv),
        env={**surroundings.env, **_own_variables(job, flow_dir), **values, **_sayso_variables(job, surroundings)},
        prompt=prompt_of(job, flow_dir, surroundings.shared_dir),
    )


def prompt_of(job: Job, flow_dir: str, shared_dir: str) -> str | None:
    if job.prompt is None:
        return None
    prompt = joined(fill(job.prompt, job.scope, flow_dir))
    if job.shared and job.shared.briefing:
        return f"{prompt.rstrip()}\n\n{job.shared.briefing(shared_dir)}"
    return f"{prompt}\n\nFeedback on your earlier work:\n\n{job.feedback}" if job.feedback else prompt


def _words(job: Job, surroundings: Surroundings) -> list[list[Piece]]:
    program, flow_dir = job.program, surroundings.flow_dir
    words = [fill(template, job.scope, flow_dir) for template in (*program.command, *program.args)]
    if program.script is None:
        return words
    literals = [[Piece(word, is_value=False)] for word in _script_shell(surroundings)]
    # The shell takes the first argument after its script for $0, so that `args` start at $1.
    arguments = [literals[0], *words] if words else []
    return [*literals, fill(program.script, job.scope, flow_dir), *arguments]


def _script_shell(surroundings: Surroundings) -> tuple[str, ...]:
    bash = surroundings.find_program("bash")
    return (bash, *BASH_OPTIONS) if bash else ("/bin/sh", *SH_OPTIONS)


def _own_variables(job: Job, flow_dir: str) -> dict[str, str]:
    for name in job.program.env:
        if not VARIABLE.fullmatch(name):
            raise RefusalError(f"{name!r} cannot name a variable. {VARIABLE_RULE}")
    return {name: joined(fill(template, job.scope, flow_dir)) for name, template in job.program.env.items()}


def _sayso_variables(job: Job, surroundings: Surroundings) -> dict[str, str]:
    outputs = f"{surroundings.scratch_dir}/{OUTPUTS}"
    return {
        "ASTRAEUS_OUTPUTS": outputs,
        "SAYSO_OUTPUTS": outputs,
        "SAYSO_FLOW_DIR": surroundings.flow_dir,
        "SAYSO_EXECUTION": job.execution,
        "SAYSO_STEP": job.step,
        "SAYSO_ATTEMPT": str(job.attempt),
        KEY_VARIABLE: job.key,
        **({"SAYSO_FEEDBACK": job.feedback[:_FEEDBACK_CHARACTERS]} if job.feedback else {}),
        **(_inside(surroundings.shared_dir, job.shared.variables) if job.shared else {}),
    }


def _inside(folder: str, paths: Mapping[str, str]) -> dict[str, str]:
    return {name: f"{folder}/{path}" for name, path in paths.items()}
