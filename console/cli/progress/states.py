"""How the state of an execution or a step is put on the terminal."""

from collections.abc import Mapping

import typer

from console.cli.terminal import Json, say, show, show_json
from executions.engine.states import State

_MARKS = {
    State.PENDING: ("·", None),
    State.RUNNING: ("▶", "blue"),
    State.WAITING: ("◆", "yellow"),
    State.SUCCEEDED: ("✓", "green"),
    State.FAILED: ("✗", "red"),
    State.SKIPPED: ("↷", "bright_black"),
    State.CANCELLED: ("⊘", "bright_black"),
}


def state_line(label: str, state: State, reason: str, duration: str = "") -> str:
    standing = reason if reason.startswith(state) else f"{state}{duration}" + (f": {reason}" if reason else "")
    return f"{_MARKS[state][0]} {label}  {standing}"


def step_line(label: str, step: Json, duration: str = "") -> str:
    if is_stopping(step):
        return f"{_MARKS[step['state']][0]} {label}  Stopping: its program has not exited yet."
    return state_line(label, step["state"], step["reason"], duration)


def queued_line(label: str, step: Json) -> str | None:
    """For a step that counts as running, though no worker has taken its attempt."""
    if step["state"] == State.RUNNING and step["attempts"] and (last := step["attempts"][-1])["state"] == State.PENDING:
        return f"{_MARKS[State.PENDING][0]} {label}  Queued: {last['reason']}"
    return None


def is_stopping(step: Json) -> bool:
    return any(attempt["stopping"] for attempt in step["attempts"][-1:])


def headline(execution: Json) -> str:
    return state_line(execution["metadata"]["name"], execution["status"]["state"], execution["status"]["reason"])


def say_state(line: str, state: State) -> None:
    say(line, _MARKS[state][1])


def output_lines(outputs: Mapping[str, object]) -> list[str]:
    return [f"{name}={value}" for name, value in outputs.items()]


def conclude(execution: Json, as_json: bool) -> None:
    """Print how an execution ended, and exit 1 unless it succeeded."""
    state = execution["status"]["state"]
    say_state(headline(execution), state)
    if usage := execution["usage"]:
        say(_usage_line(usage))
    if as_json:
        show_json(execution)
    else:
        for line in output_lines(execution["outputs"]):
            show(line)
    if state != State.SUCCEEDED:
        raise typer.Exit(1)


def _usage_line(usage: Json) -> str:
    cost = "" if usage["usd"] is None else f", cost: ${usage['usd']:.4f}"
    doubt = " (in part estimated)" if usage["estimated_requests"] else ""
    tokens = usage["input_tokens"] + usage["output_tokens"]
    return f"Model requests: {usage['requests']:,}, tokens: {tokens:,}{cost}{doubt}"
