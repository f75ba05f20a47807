"""What a step runs, with its templates filled in."""

import posixpath
import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Self

from msgspec import Struct, structs

from executions.worker.programs.filling import FLOW, Piece, check_size, fill, joined
from executions.worker.programs.job import HANDED_FILES, OWN_FILES, PACKAGES, SHARED, Job, RefusalError
from executions.worker.programs.scratch import JSON, MOUNT_POINT, OUTPUTS, SCRIPT, scratch_path
from executions.worker.programs.shell_text import script_index, shell_text
from flows.language.expressions.tree import Template
from flows.language.names import VARIABLE, VARIABLE_RULE
from flows.language.output_schemas import request_for
from flows.language.program import HANDED, SOURCE
from flows.language.python import Python
from flows.language.report import BOM
from flows.language.shebang import Shebang, ShebangError, is_shell, shebang_of

# Every process of an attempt inherits this variable, and can be found by it.
KEY_VARIABLE = "SAYSO_ATTEMPT_KEY"
BASH_OPTIONS = ("-euo", "pipefail")
SH_OPTIONS = ("-eu",)
# Only later versions of these shells have pipefail, and earlier ones exit when it is asked for.
_SMALL_SHELLS = ("sh", "dash", "ash")
_TRY_PIPEFAIL = "(set -o pipefail) 2>/dev/null && set -o pipefail; "
# What could end a string, or be expanded inside one, in some language.
_UNSAFE_IN_CODE = re.compile(r"""["'`\\$\n]""")
# At four bytes each, this many characters still fit in one variable. A gate can pass on more.
_FEEDBACK_CHARACTERS = 30_000
_SUPPLY_VARIABLES = {OWN_FILES: SOURCE, HANDED_FILES: HANDED}

FindProgram = Callable[[str], str | None]


class Surroundings(Struct, frozen=True, kw_only=True):
    """The machine as a step sees it under one confinement."""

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


class Command(Struct, frozen=True, kw_only=True):
    argv: tuple[str, ...]
    env: Mapping[str, str]
    prompt: str | None = None
    # An absolute path, if the program does not start in /flow.
    working_dir: str | None = None
    # A script that is not for a shell, and its path in `argv`. It is to be written to the scratch folder.
    script: str | None = None
    script_path: str | None = None
    # Whether `argv` starts with bash and its options only because a shell was needed, so that sh would do.
    takes_any_shell: bool = False


def build_command(job: Job, surroundings: Surroundings) -> Command:
    flow_dir = surroundings.flow_dir
    if job.shared:
        job = replace(job, scope={**job.scope, **_inside(surroundings.shared_dir, job.shared.names)})
    program = job.program
    check_size(program.templates(), job.scope)
    supplies = {name: f"{SHARED}/{name}" if flow_dir == FLOW else str(path) for name, path in job.supplies.items()}
    folders = {variable: supplies[name] for name, variable in _SUPPLY_VARIABLES.items() if name in supplies}
    words = [_from_folder(fill(each, job.scope, flow_dir), folders) for each in (*program.command, *program.args)]
    surroundings = structs.replace(
        surroundings, env={**surroundings.env, **_python_variables(job, supplies, surroundings)}
    )
    if program.python:
        command = _python_command(program.python, [joined(word) for word in words], supplies, surroundings)
    elif program.script is None:
        command = _plain_command(words)
    else:
        command = _script_command(program.script, [joined(word) for word in words], job, surroundings)
    start = fill(program.working_dir, job.scope, flow_dir) if program.working_dir else []
    return structs.replace(
        command,
        env={
            **surroundings.env,
            **({"TRACEPARENT": job.traceparent} if job.traceparent else {}),
            **_own_variables(job, flow_dir),
            **command.env,
            **folders,
            **_sayso_variables(job, surroundings),
        },
        working_dir=posixpath.join(flow_dir, joined(_from_folder(start, folders))) if start else None,
        prompt=prompt_of(job, flow_dir, surroundings.shared_dir),
    )


def prompt_of(job: Job, flow_dir: str, shared_dir: str) -> str | None:
    if job.prompt is None:
        return None
    prompt = joined(fill(job.prompt, job.scope, flow_dir))
    if job.shared and job.shared.briefing:
        return f"{prompt.rstrip()}\n\n{job.shared.briefing(shared_dir)}"
    if job.feedback:
        prompt += f"\n\nFeedback on your earlier work:\n\n{job.feedback}"
    return f"{prompt}\n\n{request_for(job.output_schema)}" if job.output_schema else prompt


def _from_folder(word: list[Piece], folders: Mapping[str, str]) -> list[Piece]:
    """No shell reads a command, so Sayso itself fills in a `$SAYSO_SOURCE/` with which the flow starts a word."""
    for variable, folder in folders.items():
        if word and not word[0].is_value and word[0].text.startswith(f"${variable}/"):
            rest = Piece(word[0].text.removeprefix(f"${variable}"), is_value=False)
            return [Piece(folder, is_value=True), rest, *word[1:]]
    return word


def _python_command(
    python: Python, arguments: list[str], supplies: Mapping[str, str], surroundings: Surroundings
) -> Command:
    interpreter = f"{supplies[PACKAGES]}/bin/python3" if PACKAGES in supplies else "python3"
    if python.path:
        return Command(argv=(interpreter, f"{supplies.get(OWN_FILES, '')}/{python.path}", *arguments), env={})
    path = f"{surroundings.scratch_dir}/{SCRIPT}"
    return Command(argv=(interpreter, path, *arguments), env={}, script=python.text, script_path=path)


def _python_variables(job: Job, supplies: Mapping[str, str], surroundings: Surroundings) -> dict[str, str]:
    if not job.program.python:
        return {}
    # So that the log can be followed, and no step tries to write among the flow's files.
    variables = {"PYTHONUNBUFFERED": "1", "PYTHONDONTWRITEBYTECODE": "1"}
    if OWN_FILES in supplies:
        variables["PYTHONPATH"] = supplies[OWN_FILES]
    # Only a container knows its image's PATH.
    if PACKAGES in supplies and "PATH" in surroundings.env:
        variables["PATH"] = f"{supplies[PACKAGES]}/bin:{surroundings.env['PATH']}"
    return variables


def _plain_command(words: list[list[Piece]]) -> Command:
    argv = [joined(word) for word in words]
    values: dict[str, str] = {}
    if index := script_index(argv):
        argv[index], values = shell_text(words[index])
    return Command(argv=tuple(argv), env=values)


def _script_command(script: Template, arguments: list[str], job: Job, surroundings: Surroundings) -> Command:
    flow_dir = surroundings.flow_dir
    try:
        shebang = shebang_of(script) or Shebang(("sh",), "sh")
    except ShebangError as error:
        raise RefusalError(str(error)) from None
    runs_it = [joined(fill(Template.literal(word), {}, flow_dir)) for word in shebang.command]
    pieces = fill(script, job.scope, flow_dir)
    if is_shell(shebang.interpreter):
        return _shell_command(runs_it, shebang.interpreter, pieces, arguments, surroundings)
    # The only values here are those that stand for /flow.
    if any(piece.is_value and _UNSAFE_IN_CODE.search(piece.text) for piece in pieces):
        raise RefusalError(f"/flow is {flow_dir} here, which cannot be written into code. Read $SAYSO_FLOW_DIR.")
    path = f"{surroundings.scratch_dir}/{SCRIPT}"
    text = joined(pieces).removeprefix(BOM).lstrip()
    return Command(argv=(*runs_it, path, *arguments), env={}, script=text, script_path=path)


def _shell_command(
    runs_it: list[str], shell: str, pieces: list[Piece], arguments: list[str], surroundings: Surroundings
) -> Command:
    text, values = shell_text(pieces)
    text = text.removeprefix(BOM)
    # These end the options, and more are to follow.
    program, *flags = runs_it[:-1] if runs_it[-1] in ("-", "--") else runs_it
    # Bash is an sh too. Dash may lack pipefail, and takes `if [[ … ]]` for false without failing.
    takes_any_shell = program in ("sh", "/bin/sh", "/usr/bin/sh")
    if takes_any_shell:
        bash = surroundings.find_program("bash")
        start = (bash, *BASH_OPTIONS, *flags) if bash else ("/bin/sh", *SH_OPTIONS, *flags)
    elif shell in _SMALL_SHELLS:
        start, text = (program, *flags, *SH_OPTIONS), _TRY_PIPEFAIL + text
    else:
        start = (program, *flags, *BASH_OPTIONS)
    # The shell takes the first argument after its script for $0, so that `args` start at $1.
    rest = (start[0], *arguments) if arguments else ()
    return Command(argv=(*start, "-c", text, *rest), env=values, takes_any_shell=takes_any_shell)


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
        **({"SAYSO_JSON": f"{surroundings.scratch_dir}/{JSON}"} if job.store else {}),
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
