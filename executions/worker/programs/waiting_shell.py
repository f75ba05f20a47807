"""The shell that becomes a step's program. It starts first, is given the step's limits, and then reads what to run.

The command and the variables come on its standard input, so they show in no arguments and steer no sandbox.
"""

import errno
import os
import shlex
import subprocess
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Self

from msgspec import Struct

from executions.worker.programs.command import Command
from executions.worker.programs.processes import Process, is_readable
from executions.worker.programs.reasons import last_line
from flows.language.names import VARIABLE

# Its errors start with this spelling, which tells them from those of a step's own shell.
SHELL = ("/bin/./sh", "-s")
BECOME = 'exec "$@"'

_SAY_READY, _READY = r"printf '\0'", b"\0"
NO_WORKING_DIR = "its working_dir is not a folder that it can enter"
# In the form of the shell's own errors, from which the step's reason is made.
_NO_FOLDER = f"{{ echo '{SHELL[0]}: cd: {NO_WORKING_DIR}' >&2; exit 126; }}"
_PATIENCE_SECONDS = 60
_CHUNK_BYTES = 4096

# Bash, which is sh on some systems, passes these on only if it was started with them.
_GIVEN_AT_START = ("UID", "EUID", "GROUPS", "SECONDS")
# It refuses to set these, or takes the value for arithmetic, in which it would run commands.
_KEPT_BY_BASH = {
    *_GIVEN_AT_START,
    *("PPID", "BASHPID", "RANDOM", "SRANDOM", "HISTCMD", "SHELLOPTS", "BASHOPTS", "BASH_VERSINFO"),
}
_KEPT_BY_EVERY_SHELL = {"OPTIND"}

# The ids of this process's shells. Each leads a session, which no other step's process can join.
open_shells: set[int] = set()


class SandboxError(OSError):
    """The shell never started. `strerror` is a whole sentence."""


def starting_variables(command: Command) -> dict[str, str]:
    """Those of the step's variables that must be in the shell's own environment."""
    return {name: command.env[name] for name in _GIVEN_AT_START if name in command.env}


def _exports(env: Mapping[str, str]) -> str:
    def export(names: Iterable[str]) -> str:
        return " ".join(["export", *[f"{name}={shlex.quote(env[name])}" for name in sorted(names)]])

    names = set(filter(VARIABLE.fullmatch, env)) - _KEPT_BY_EVERY_SHELL
    text, kept = export(names - _KEPT_BY_BASH), names & _KEPT_BY_BASH
    return f'[ "$BASH_VERSION" ] || {export(kept)}\n{text}' if kept else text


class Recipe(Struct, frozen=True, kw_only=True):
    """All that a shell is started with. It will do for any step whose recipe is equal."""

    # The sandbox around the shell.
    prefix: tuple[str, ...] = ()
    env: Mapping[str, str]
    cwd: Path
    # The drive folder's inode, since another folder may take its name.
    drive: int
    is_agent: bool
    # Shell text that runs its arguments.
    runs: str = BECOME
    # Folders that the sandbox needs made.
    folders: tuple[str, ...] = ()

    def start(self) -> "WaitingShell":
        for folder in self.folders:
            with suppress(FileExistsError):
                os.mkdir(folder)  # noqa: PTH102
        return self._spawn()

    def _spawn(self) -> "WaitingShell":
        process = subprocess.Popen(
            (*self.prefix, *SHELL),
            env=self.env,
            cwd=self.cwd,
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            # One pipe keeps the two streams in order, but an agent's answer must be told apart.
            stderr=subprocess.PIPE if self.is_agent else subprocess.STDOUT,
            start_new_session=True,
        )
        return WaitingShell(process, self.runs, is_ready=not self.prefix)


class WaitingShell:
    """`process` is the shell, or the sandbox around it. If the server dies first, the shell reads nothing and exits."""

    def __init__(self, process: Process, runs: str = BECOME, *, is_ready: bool = False) -> None:
        """A shell with nothing to be built around it `is_ready` at once."""
        assert process.stdin
        assert process.stdout
        self.process, self._input, self._output = process, process.stdin, process.stdout
        self._is_ready, self._has_run = is_ready, False
        self._runs = runs
        open_shells.add(process.pid)
        if not is_ready:
            self._send(f"{_SAY_READY}\n")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def wait_until_ready(self) -> None:
        """Wait for the sandbox to be built. Raises SandboxError."""
        if not self._is_ready:
            self._await_word()
            self._is_ready = True

    def run(self, preamble: str, command: Command) -> None:
        streams = "exec </dev/null" if command.prompt is None else _SAY_READY
        setting = f"{_exports(command.env)}\nset -- {shlex.join(command.argv)}"
        if command.working_dir:
            preamble += f"cd {shlex.quote(command.working_dir)} 2>/dev/null || {_NO_FOLDER}\n"
        self._has_run = True
        # In braces, no part runs before the whole has come.
        self._send(f"{{ {streams}\n{preamble}{setting}\n{self._runs}\n}}\n")
        if command.prompt is None:
            self._input.close()
        else:
            # A shell reads ahead, and would take the start of an input that came any sooner.
            self._await_word()

    def close(self) -> None:
        self._input.close()
        if not self._has_run:
            # Killed while it builds, bubblewrap could leave its child waiting for ever.
            with suppress(SandboxError):
                self.wait_until_ready()
        open_shells.discard(self.process.pid)
        if self.process.returncode is None:
            self.process.kill()
            self.process.wait()
        for stream in filter(None, (self._output, self.process.stderr)):
            stream.close()

    def _send(self, text: str) -> None:
        data = memoryview(os.fsencode(text))
        # Why a shell has gone is learnt from its output.
        with suppress(BrokenPipeError):
            while data:
                data = data[self._input.write(data) :]

    def _await_word(self) -> None:
        said = b""
        while is_readable(self._output.fileno(), _PATIENCE_SECONDS):
            # One byte at a time, since the program's own output follows.
            if (byte := self._output.read(1)) == _READY:
                return
            if not byte:
                said = self.process.stderr.read(_CHUNK_BYTES) if self.process.stderr else said
                cause = last_line(said.decode(errors="replace").strip()) or "no reason was given"
                raise SandboxError(errno.EIO, f"The sandbox could not start: {cause}.")
            said += byte
        self.process.kill()
        raise SandboxError(errno.ETIMEDOUT, "The sandbox took too long to start.")
