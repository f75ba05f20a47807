"""A request about an agent's tool call. It shows every argument: a shell command as a command, an edit as a diff."""

import difflib
import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from flows.language.json_values import MAX_ASKED_FILE_BYTES, as_text
from flows.language.wording import clipped, one_line
from sayso_client import Terms

# A longer value is shown as a file, since all the details together have a limit.
_LONGEST_DETAIL_BYTES = 16 * 1024
# Comparing lines can take time that grows with the square of their number.
_MOST_LINES_COMPARED = 2000


def request_about(
    agent: str, tool: str, arguments: Mapping[str, Any], terms: Terms, *, knows_tools: bool = True
) -> tuple[str, Terms]:
    """The question, and the terms with the call's arguments added. `knows_tools` is for Claude Code's own."""
    values = {name: as_text(value) for name, value in arguments.items()}
    if knows_tools and (edit := _as_diff(tool, arguments)) and "diff" not in values:
        shown_by_diff, diff = edit
        values = {"diff": diff} | {name: value for name, value in values.items() if name not in shown_by_diff}
        question = f"{agent} asks to change {clipped(one_line(values['file_path']), 200)}"
    elif knows_tools and tool in ("Bash", "PowerShell") and "command" in values:
        question = f"{agent} asks to run: {clipped(' '.join(values['command'].split()), 120)}"
    else:
        question = f"{agent} asks to call {tool}"
    long = {name for name, value in values.items() if len(value.encode(errors="replace")) > _LONGEST_DETAIL_BYTES}
    files = {name: _file_name(name, place) for place, name in enumerate(values, 1) if name in long}
    details = {name: f"See the file {files[name]}." if name in long else value for name, value in values.items()}
    return question, {**terms, "details": details, "files": {path: values[name] for name, path in files.items()}}


def request_of_claude_code(tool: str, arguments: Mapping[str, Any], directory: str, terms: Terms) -> tuple[str, Terms]:
    """Its labels tell one project's requests from another's."""
    labels = {"agent": "Claude Code", **({"directory": directory} if directory else {}), **terms.get("labels", {})}
    return request_about("Claude Code", tool, arguments, {**terms, "labels": labels})


def _file_name(argument: str, place: int) -> str:
    return "change.diff" if argument == "diff" else f"argument-{place}.txt"


def _as_diff(tool: str, arguments: Mapping[str, Any]) -> tuple[tuple[str, ...], str] | None:
    """For Claude Code's tools that edit a file: the arguments that the diff stands for, and the diff."""
    match tool, arguments:
        case "Edit", {"file_path": str(path), "old_string": str(old), "new_string": str(new)} if old != new:
            return ("old_string", "new_string"), _diff(path, *_in_context(path, old, new, arguments.get("replace_all")))
        case "Write", {"file_path": str(path), "content": str(new)} if (present := _text_of(path)) not in (None, new):
            return ("content",), _diff(path, present or "", new)
    return None


def _in_context(path: str, old: str, new: str, everywhere: object) -> tuple[str, str]:
    """The whole file before and after, if it is clear where the text is replaced."""
    text = _text_of(path) or ""
    is_clear = old and (text.count(old) == 1 or (everywhere is True and old in text))
    return (text, text.replace(old, new)) if is_clear and text.count("\n") <= _MOST_LINES_COMPARED else (old, new)


def _text_of(path: str) -> str | None:
    """Empty for a file that is not there yet, and None for one that cannot be shown as text."""
    file = Path(path)
    if not os.path.lexists(file):
        return ""
    try:
        is_fit = file.is_file() and file.stat().st_size <= MAX_ASKED_FILE_BYTES // 4
        text = file.read_bytes().decode() if is_fit else None
    except (OSError, UnicodeError):
        return None
    return None if text is None or "\0" in text else text


def _diff(path: str, old: str, new: str) -> str:
    before, after, name = _lines(old), _lines(new), " ".join(path.splitlines())
    if max(len(before), len(after)) <= _MOST_LINES_COMPARED:
        return "".join(_ended(difflib.unified_diff(before, after, name, name)))
    head = f"--- {name}\n+++ {name}\n@@ -1,{len(before)} +1,{len(after)} @@\n"
    return head + "".join(_ended([*(f"-{line}" for line in before), *(f"+{line}" for line in after)]))


def _lines(text: str) -> list[str]:
    """Only a line feed ends a line, so that no other character can start one that lacks its mark."""
    *whole, rest = text.split("\n")
    return [f"{line}\n" for line in whole] + ([rest] if rest else [])


def _ended(lines: Iterable[str]) -> Iterator[str]:
    return (line if line.endswith("\n") else f"{line}\n" for line in lines)
