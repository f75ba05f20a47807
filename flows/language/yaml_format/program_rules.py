"""The rules between the fields of something that runs a program."""

import posixpath
import re

from flows.language.expressions.parser import OPEN
from flows.language.report import Report
from flows.language.shebang import ShebangError, is_shell, shebang_of
from flows.language.wording import quoted
from flows.language.yaml_format.checked import Checked
from flows.language.yaml_format.doubts import doubt_env, doubt_script

# Two lines that YAML joins, where neither shows that they are one command.
_JOINED_COMMANDS = re.compile(r"[^\s|&;\\][ \t]*(?:\r\n?|\n)[ \t]*[A-Za-z./]")
_BLANKS = re.compile(r"\s*")


def check_template(report: Report, template: Checked) -> None:
    if template.value is None:
        return
    has_command = template["command"].unreadable or bool(template["command"].items)
    has_python = template["python"].unreadable or bool(template["python"].value)
    if template["command"].items and template["script"].value:
        message = "A step runs a `command` or a `script`, not both. Remove one."
        report.error("conflicting-fields", message, template["script"].heading)
    elif template["python"].value and (template["command"].items or template["script"].value):
        message = "`python` stands in place of a `command` or a `script`. Remove one, and put arguments in `args`."
        report.error("conflicting-fields", message, template["python"].heading)
    elif not (has_command or has_python or "script" in template or "image" in template):
        message = "There is nothing to run. Add a `command`, a `script`, `python` or an `image`."
        report.error("missing-field", message, template.heading)
    check_command(report, template["command"])
    _check_script(report, template["script"])
    doubt_env(report, template["env"])
    _check_mounts(report, template["datavolume_refs"])


def check_command(report: Report, command: Checked) -> None:
    if not command.items or command.items[0].value is None:
        return
    program = command.items[0]
    name = program.data.strip()
    if not name:
        report.error("bad-command", "The program's name is empty. Name the program to run.", program.node)
    elif " " in name and OPEN not in name and "/" not in name.split()[0]:
        message = (
            f"No shell splits a `command`, so this looks for one program called {quoted(name)}. "
            "Write a list of the program and its arguments."
        )
        report.warning("bad-command", message, program.node)


def normal_path(absolute: str) -> str:
    # normpath keeps two leading slashes, which Linux reads as one.
    return posixpath.normpath("/" + absolute.lstrip("/"))


def _check_script(report: Report, script: Checked) -> None:
    if script.value is None:
        return
    try:
        shebang = shebang_of(script.value)
    except ShebangError as error:
        report.warning("bad-command", f"{error} Until then, the step fails before it starts.", script.heading)
        return
    if not shebang or is_shell(shebang.interpreter):
        _check_shell_text(report, script)
    if _JOINED_COMMANDS.search(_folded_lines(report, script)):
        message = "YAML joins these lines with spaces, into one command. To keep them apart, write `script: |`."
        report.warning("bad-command", message, script.heading)


def _check_shell_text(report: Report, script: Checked) -> None:
    if "\r\n" in script.data:
        message = "A shell takes the `\\r` of a Windows line end for part of a word. End each line with `\\n` alone."
        report.error("bad-character", message, script.heading)
    doubt_script(report, script.scalar)


def _folded_lines(report: Report, script: Checked) -> str:
    """The lines that YAML folds into one. A value that starts beside its key was only wrapped for its length."""
    scalar = script.scalar
    written = report.source[scalar.start : scalar.end]
    if scalar.style == ">":
        return written[report.line_at(scalar.start).end - scalar.start :]
    if scalar.style:
        return ""
    starts_its_line = _BLANKS.fullmatch(report.source, report.line_at(scalar.start).start, scalar.start)
    return written if starts_its_line else ""


def _check_mounts(report: Report, mounts: Checked) -> None:
    taken: set[str] = set()
    for mount in mounts.items:
        path = mount["mount_path"]
        if path.value is None:
            continue
        if problem := _mount_problem(path.value, taken):
            report.error("bad-mount", problem, path.node)
        else:
            taken.add(normal_path(path.value))


def _mount_problem(typed: str, taken: set[str]) -> str | None:
    path = normal_path(typed)
    if not typed.startswith("/"):
        return "`mount_path` must be absolute. Start it with `/`."
    if path == "/" or f"{path}/".startswith("/flow/"):
        return (
            "`/flow` is the execution's own folder, and nothing may be mounted at, in or over it. Choose another path."
        )
    if not typed.isprintable() or OPEN in typed:
        return "`mount_path` must be a fixed path, with no expression or control character in it."
    if path in taken:
        return f"Another drive is already mounted at {quoted(path)}. Choose another path."
    return None
