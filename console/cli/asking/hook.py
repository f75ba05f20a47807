"""`sayso hook claude-code`: a PreToolUse hook that holds each tool call for approval.

Claude Code goes on with the call when a hook crashes, exits with 1 or runs out of time. So any fault here denies.
"""

import json
import shlex
import shutil
import signal
import sys
from pathlib import Path
from typing import Annotated, Any, NoReturn

import typer

from console.cli.asking.terms import as_options, exit_on_signals, with_terms
from console.cli.asking.tool_calls import request_of_claude_code
from console.cli.remote.client import Client
from console.cli.terminal import say
from executions.content.display import decoded
from flows.base.errors import CommandError
from flows.language.json_values import JsonError, read_request
from sayso_client import Answer, SaysoError, Terms

app = typer.Typer(name="hook", help="Hold a coding agent's tool calls for approval.", no_args_is_help=True)

# A hook that states no `timeout` has ten minutes, and in older releases of Claude Code one.
_WAIT_SECONDS, _INSTALLED_WAIT_SECONDS = 45, 3600
# After the request's expiry: when the hook gives up on the server, and when Claude Code may give up on the hook.
_GRACE_SECONDS, _TIMEOUT_MARGIN_SECONDS = 5, 60
# All but the tools that only read or plan, so that a tool which is new is held too.
_HELD_TOOLS = (
    "^(?!(Read|Glob|Grep|LS|TodoWrite|Task|Agent|TaskCreate|TaskGet|TaskList|TaskUpdate|TaskOutput|BashOutput"
    "|ToolSearch|AskUserQuestion|EnterPlanMode|ExitPlanMode)$)"
)
_OWN_WORDS = " hook claude-code"


@app.command()
@with_terms
def claude_code(
    install: Annotated[bool, typer.Option("--install", help="Add the hook to this project's settings.")] = False,
    tools: Annotated[
        str, typer.Option(metavar="MATCHER", show_default=False, help="With --install: such as 'Bash|Edit|Write'.")
    ] = _HELD_TOOLS,
    settings: Annotated[Path, typer.Option(metavar="FILE", help="With --install: the file to change.")] = Path(
        ".claude/settings.json"
    ),
    *,
    terms: Terms,
) -> None:
    """Answer Claude Code's PreToolUse event with a person's decision. With --install, set that up."""
    terms.setdefault("wait_seconds", _INSTALLED_WAIT_SECONDS if install else _WAIT_SECONDS)
    if install:
        _install(settings, tools, as_options(terms), terms["wait_seconds"] + _TIMEOUT_MARGIN_SECONDS)
    else:
        _answer_event(terms)


def _answer_event(terms: Terms) -> None:
    is_allowed = False
    try:
        exit_on_signals()
        signal.signal(signal.SIGALRM, _give_up)
        signal.alarm(terms["wait_seconds"] + _GRACE_SECONDS)
        answer = _ask(read_request(sys.stdin.buffer.read()), terms)
        is_allowed, reason = answer.approved, answer.reason
    except (SaysoError, CommandError, JsonError) as error:
        reason = f"Sayso could not ask for approval, so the call is not allowed. {error}"
    except BaseException as error:
        reason = f"Sayso's hook was stopped before anyone decided ({type(error).__name__})."
    signal.alarm(0)
    decision = {"permissionDecision": "allow" if is_allowed else "deny", "permissionDecisionReason": reason}
    typer.echo(json.dumps({"hookSpecificOutput": {"hookEventName": "PreToolUse", **decision}}))


def _give_up(_number: int, _frame: object) -> NoReturn:
    raise CommandError("The server did not answer in time.")


def _ask(event: object, terms: Terms) -> Answer:
    match event:
        case {"tool_name": str(tool), "tool_input": dict(arguments), **rest}:
            question, whole = request_of_claude_code(tool, arguments, str(rest.get("cwd") or ""), terms)
            return Client().ask(question, **whole)
    raise CommandError("Its input is not a PreToolUse event, which has `tool_name` and `tool_input`.")


def _install(file: Path, tools: str, options: list[str], timeout: int) -> None:
    # It raises with no token, when every call would be denied.
    Client()
    content = file.read_bytes() if file.exists() else b""
    text = decoded(content)
    try:
        settings: Any = read_request(content) if text.strip() else {}
        groups = settings.setdefault("hooks", {}).setdefault("PreToolUse", [])
        groups[:] = [kept for group in groups if (kept := _without_own_hook(group))]
    except JsonError as error:
        raise CommandError(f"{file} was left as it is. {error}") from None
    except (AttributeError, TypeError):
        raise CommandError(f"The `hooks` in {file} are not as Claude Code has them. It was left as it is.") from None
    # The plain name works for all who share the file. `|| exit 2` blocks the call also where it is not installed.
    program = "sayso" if shutil.which("sayso") else shlex.quote(str(Path(sys.argv[0]).absolute()))
    command = f"{program}{_OWN_WORDS} {shlex.join(options)} || exit 2"
    groups.append({"matcher": tools, "hooks": [{"type": "command", "command": command, "timeout": timeout}]})
    indent = next((line[: -len(line.lstrip())] for line in text.splitlines()[1:2] if line.strip()), "") or "  "
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(json.dumps(settings, indent=indent, ensure_ascii=False) + "\n", "utf-8")
    say(f"Added the hook to {file}. Claude Code's tool calls in this project now wait in your inbox.")
    if settings.get("disableAllHooks"):
        raise CommandError(f"{file} sets `disableAllHooks`, so the hook will not run. Remove that.")


def _without_own_hook(group: dict[str, Any]) -> dict[str, Any] | None:
    hooks = group.get("hooks", [])
    others = [hook for hook in hooks if not ("sayso" in (line := hook.get("command", "")) and _OWN_WORDS in line)]
    return group if others == hooks else group | {"hooks": others} if others else None
