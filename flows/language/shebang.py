"""The `#!` line of a script, which names the program that runs it."""

import re
import shlex
from dataclasses import dataclass
from posixpath import basename

from flows.language.expressions.tree import Template
from flows.language.report import BOM
from flows.language.wording import quoted

SHELLS = ("sh", "bash", "dash", "ash", "ksh", "zsh")
_LINE = re.compile(rf"{BOM}?\s*#![ \t]*(\S*)([^\n]*)(\n?)")
_SPLIT_OPTION = re.compile(r"-S\s*|--split-string=")
_ENV_OPTIONS_WITH_VALUE = {"-u", "--unset", "-C", "--chdir"}


class ShebangError(Exception):
    """The script cannot be run as its first line asks. The message names the cause and the fix."""


@dataclass(frozen=True, slots=True)
class Shebang:
    # The words that go before the script.
    command: tuple[str, ...]
    # The name of the program that reads the script: `python3` in `#!/usr/bin/env python3`.
    interpreter: str


def is_shell(program: str) -> bool:
    """Whether the program is a shell, for which values can be quoted."""
    return basename(program) in SHELLS


def shebang_of(script: Template) -> Shebang | None:
    """Read a script's `#!` line. Raises ShebangError."""
    start = script.parts[0] if script.parts else ""
    if not isinstance(start, str) or not (line := _LINE.match(start)):
        return None
    has_values = not all(isinstance(part, str) for part in script.parts)
    if has_values and not line[3]:
        raise ShebangError("A `${{ }}` value cannot stand in the `#!` line. Write the program's name there.")
    shebang = _read(line[1], line[2].strip())
    if has_values and not is_shell(shebang.interpreter):
        raise ShebangError(
            f"This script is run by {quoted(shebang.interpreter)}, where a `${{{{ }}}}` value could become code. "
            "Pass the value in `env`, and read that variable in the script."
        )
    return shebang


def _read(program: str, rest: str) -> Shebang:
    is_env = basename(program) == "env"
    split = _SPLIT_OPTION.match(rest) if is_env else None
    try:
        arguments = shlex.split(rest[split.end() if split else 0 :])
    except ValueError:
        raise ShebangError("The `#!` line has an open quote or ends with `\\`. Complete it.") from None
    name = _program_among(arguments) if is_env or basename(program) == "busybox" else program
    if not name:
        raise ShebangError("The `#!` line names no program. Write one, as in `#!/usr/bin/env python3`.")
    if split and ("$" in rest or "\\" in rest):
        # Only `env` itself knows its variables and escapes.
        return Shebang((program, rest), basename(name))
    # With nothing to do but search PATH, `env` is left out, so that a missing program is reported as such.
    command = arguments if is_env and name == arguments[0] else [program, *arguments]
    return Shebang(tuple(command), basename(name))


def _program_among(arguments: list[str]) -> str:
    for before, word in zip(["", *arguments], arguments, strict=False):
        if not word.startswith("-") and "=" not in word and before not in _ENV_OPTIONS_WITH_VALUE:
            return word
    return ""
