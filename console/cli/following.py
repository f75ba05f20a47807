"""Showing an execution on the terminal: its state, its steps' changes and their logs, live and for its children too."""

import re
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from datetime import datetime
from graphlib import TopologicalSorter

import typer

from console.cli.terminal import Json, say, show, show_json
from executions.engine.states import ENDED, State
from flows.language.wording import one_line

_ESCAPE_SEQUENCE = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]")
_LONGEST_HELD_LINE = 64 * 1024
# Every attempt is queued for a moment, which is not worth a line.
_BRIEFLY_QUEUED_SECONDS = 1

_MARKS = {
    State.PENDING: ("·", None),
    State.RUNNING: ("▶", "blue"),
    State.WAITING: ("◆", "yellow"),
    State.SUCCEEDED: ("✓", "green"),
    State.FAILED: ("✗", "red"),
    State.SKIPPED: ("↷", "bright_black"),
    State.CANCELLED: ("⊘", "bright_black"),
}


class Progress:
    """Prints what has changed. It takes executions in the API's shape, so it serves local runs and servers alike."""

    def __init__(
        self,
        fetch: Callable[[str], Json],
        read_log: Callable[[str, str, int, int, int | None], Iterable[bytes]],
        read_items: Callable[[str, str, int, int], Json],
    ) -> None:
        """The two readers take an execution, a step, an attempt, and how much to skip. A log's also takes an item."""
        self._fetch = fetch
        self._read_log = read_log
        self._read_items = read_items
        self._ended_items: defaultdict[tuple[str, str, int], set[int]] = defaultdict(set)
        self._lines: dict[str, str] = {}
        self._queued_since: dict[str, float] = {}
        self._log_offsets: dict[str, int] = {}
        self._finished: set[str] = set()
        self._restarts: set[tuple[str, int]] = set()

    def skip_ended(self, execution: Json) -> None:
        """Skip the attempts that ended before a run was resumed, since they have been shown already."""
        self._finished |= {attempt["name"] for _, attempt in ended_attempts(execution)}
        self._restarts |= {(node["id"], attempt["n"]) for node, attempt in restarts(execution)}

    def update(self, execution: Json, prefix: str = "") -> None:
        if execution["held"]:
            line = state_line(execution["metadata"]["name"], State.PENDING, execution["status"]["reason"])
            self._say_once(prefix, State.PENDING, line)
        if (queue := execution["queue"]) and queue["holders"]:
            self._say_once(prefix, State.PENDING, _queue_line(execution, queue))
        self._close_rounds(execution, prefix)
        nodes = {node["id"]: node for node in execution["graph"]["nodes"]}
        for step_id in TopologicalSorter({id: node["needs"] for id, node in nodes.items()}).static_order():
            step, label = execution["steps"][step_id], prefix + step_id
            if step["state"] == State.RUNNING and (label not in self._lines or label in self._queued_since):
                self._announce(label, step)
            for attempt in step["attempts"]:
                self._follow(execution["metadata"]["name"], nodes[step_id], attempt, label)
            if step["state"] != State.PENDING:
                self._announce(label, step)

    def _announce(self, label: str, step: Json) -> None:
        if not (line := queued_line(label, step)):
            self._queued_since.pop(label, None)
            self._say_once(label, step["state"], step_line(label, step, _duration(step)))
        elif time.monotonic() - self._queued_since.setdefault(label, time.monotonic()) >= _BRIEFLY_QUEUED_SECONDS:
            self._say_once(label, State.PENDING, line)

    def _say_once(self, label: str, state: State, line: str) -> None:
        if self._lines.get(label) != line:
            self._lines[label] = line
            say_state(line, state)

    def _close_rounds(self, execution: Json, prefix: str) -> None:
        """A step that sends the work back goes straight to `Pending`, so no line of its state would say so."""
        for node, restart in restarts(execution):
            if (prefix + node["id"], restart["n"]) in self._restarts:
                continue
            self._restarts.add((prefix + node["id"], restart["n"]))
            for earlier, attempt in ended_attempts(execution):
                if end_of(attempt) <= end_of(restart):
                    self._follow(execution["metadata"]["name"], earlier, attempt, prefix + earlier["id"])
            say(f"↺ {prefix}{node['id']}  {restart['reason']}", "yellow")
            # In the next round, each step is announced as running again.
            for step_id in (id for id, step in execution["steps"].items() if step["state"] not in ENDED):
                self._lines.pop(prefix + step_id, None)

    def _follow(self, execution: str, node: Json, attempt: Json, label: str) -> None:
        name, ended = attempt["name"], attempt["state"] in ENDED and not attempt["stopping"]
        if attempt["items"]:
            self._follow_items((execution, node["id"], attempt["n"]), sum(attempt["items"].values()), label)
        if not name or name in self._finished:
            return
        if node["kind"] == "flow":
            self.update(self._fetch(name), f"{label}/")
        elif attempt["confinement"]:
            self._follow_log((execution, node["id"], attempt["n"]), None, name, label, ended)
        if ended:
            self._finished.add(name)

    def _follow_log(self, attempt: tuple[str, str, int], item: int | None, run: str, label: str, ended: bool) -> None:
        offset = self._log_offsets.get(run, 0)
        self._log_offsets[run] = offset + print_log(label, self._read_log(*attempt, offset, item), ended)

    def _follow_items(self, attempt: tuple[str, str, int], total: int, label: str) -> None:
        over = self._ended_items[attempt]
        after = next((n for n in range(total) if n + 1 not in over), total)
        while after < total and (items := self._read_items(*attempt, after)["items"]):
            for item in (item for item in items if item["n"] not in over):
                if item["state"] == State.PENDING:
                    return
                if not item["is_kept"]:
                    self._follow_item(attempt, item, f"{label}[{item['n']}]", total)
                if item["state"] in ENDED:
                    over.add(item["n"])
            after = items[-1]["n"]

    def _follow_item(self, attempt: tuple[str, str, int], item: Json, label: str, total: int) -> None:
        if item["execution"]:
            self.update(self._fetch(item["execution"]), f"{label}/")
        elif item["started_at"]:
            self._follow_log(attempt, item["n"], item["run_name"], label, item["state"] in ENDED)
        if item["state"] in ENDED and (item["started_at"] or item["state"] == State.FAILED):
            line = state_line(f"{label} of {total:,}, {one_line(item['item'])}", item["state"], item["reason"])
            say_state(line, item["state"])


def headline(execution: Json) -> str:
    return state_line(execution["metadata"]["name"], execution["status"]["state"], execution["status"]["reason"])


def state_line(label: str, state: State, reason: str, duration: str = "") -> str:
    standing = reason if reason.startswith(state) else f"{state}{duration}" + (f": {reason}" if reason else "")
    return f"{_MARKS[state][0]} {label}  {standing}"


def step_line(label: str, step: Json, duration: str = "") -> str:
    if is_stopping(step):
        return f"{_MARKS[step['state']][0]} {label}  Stopping: its program has not exited yet."
    allowed = " `allow_failure` lets the execution go on." if step["excused"] else ""
    return state_line(label, step["state"], step["reason"] + allowed, duration)


def queued_line(label: str, step: Json) -> str | None:
    """Return the line for a step that counts as running though no worker has claimed its attempt, or else None."""
    if step["state"] == State.RUNNING and step["attempts"] and (last := step["attempts"][-1])["state"] == State.PENDING:
        return f"{_MARKS[State.PENDING][0]} {label}  Queued: {last['reason']}"
    return None


def is_stopping(step: Json) -> bool:
    return any(attempt["stopping"] for attempt in step["attempts"][-1:])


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


def _queue_line(execution: Json, queue: Json) -> str:
    reason = f"{execution['status']['reason']} It is number {queue['place']:,}, after {', '.join(queue['holders'])}."
    return state_line(execution["metadata"]["name"], State.PENDING, reason)


def _duration(step: Json) -> str:
    # Attempts are read after their step, so one of a round that has only just begun may be among them.
    attempts = [attempt for attempt in step["attempts"] if attempt["finished_at"]]
    if step["state"] not in ENDED or not attempts:
        return ""
    spent = end_of(attempts[-1]) - datetime.fromisoformat(attempts[0]["queued_at"])
    return f" in {spent.total_seconds():.1f} s"


def print_log(label: str, chunks: Iterable[bytes], ended: bool) -> int:
    """Print whole lines, and return how many bytes they took. The rest is read again next time."""
    printed, held = 0, b""
    for chunk in chunks:
        held += chunk
        whole = len(held) if len(held) > _LONGEST_HELD_LINE and b"\n" not in held else held.rfind(b"\n") + 1
        _print_lines(label, held[:whole])
        printed, held = printed + whole, held[whole:]
    if ended:
        _print_lines(label, held)
    return printed


def _print_lines(label: str, data: bytes) -> None:
    if lines := _ESCAPE_SEQUENCE.sub("", data.decode(errors="replace")).splitlines():
        say("\n".join(f"  {label} │ {line}" for line in lines))


def end_of(attempt: Json) -> datetime:
    """When an attempt ended. Times do not sort as text, since one on a whole second has no fraction."""
    return datetime.fromisoformat(attempt["finished_at"])


def ended_attempts(execution: Json) -> list[tuple[Json, Json]]:
    """Return each ended attempt with its node, in the order in which they ended."""
    nodes, steps = execution["graph"]["nodes"], execution["steps"]
    ended = ((node, each) for node in nodes for each in steps[node["id"]]["attempts"] if each["finished_at"])
    return sorted(ended, key=lambda pair: end_of(pair[1]))


def restarts(execution: Json) -> list[tuple[Json, Json]]:
    return [(node, attempt) for node, attempt in ended_attempts(execution) if attempt["sent_back"]]
