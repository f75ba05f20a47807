"""Live progress on the terminal: each step's changes and its log, for an execution and its children."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from datetime import datetime
from graphlib import TopologicalSorter

from console.cli.progress.logs import print_log
from console.cli.progress.rounds import end_of, ended_attempts, restarts
from console.cli.progress.states import say_state, state_line, step_line
from console.cli.terminal import Json, say
from executions.engine.states import ENDED, State
from flows.spec.wording import one_line


class Progress:
    """Takes executions in the API's shape, so that it serves a local run and a server alike."""

    def __init__(
        self,
        fetch: Callable[[str], Json],
        read_log: Callable[[str, str, int, int], Iterable[bytes]],
        read_items: Callable[[str, str, int, int], Json],
    ) -> None:
        """The two readers take an execution, a step, an attempt, and how much to pass over."""
        self._fetch = fetch
        self._read_log = read_log
        self._read_items = read_items
        self._items_over: defaultdict[tuple[str, str, int], set[int]] = defaultdict(set)
        self._lines: dict[str, str] = {}
        self._log_offsets: dict[str, int] = {}
        self._finished: set[str] = set()
        self._restarts: set[tuple[str, int]] = set()

    def pass_over(self, execution: Json) -> None:
        """What ended before a run was resumed has been shown already."""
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
            if step["state"] == State.RUNNING and label not in self._lines:
                self._announce(label, step)
            for attempt in step["attempts"]:
                self._follow(execution["metadata"]["name"], nodes[step_id], attempt, label)
            if step["state"] != State.PENDING:
                self._announce(label, step)

    def _announce(self, label: str, step: Json) -> None:
        self._say_once(label, step["state"], step_line(label, step, _duration(step)))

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
            # The next round says of each step again that it runs.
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
            chunks = self._read_log(execution, node["id"], attempt["n"], self._log_offsets.get(name, 0))
            self._log_offsets[name] = self._log_offsets.get(name, 0) + print_log(label, chunks, ended)
        if ended:
            self._finished.add(name)

    def _follow_items(self, attempt: tuple[str, str, int], total: int, label: str) -> None:
        over = self._items_over[attempt]
        after = next((n for n in range(total) if n + 1 not in over), total)
        while after < total and (items := self._read_items(*attempt, after)["items"]):
            for item in (item for item in items if item["n"] not in over):
                if item["state"] == State.PENDING:
                    return
                if not item["is_kept"]:
                    self._follow_item(item, f"{label}[{item['n']}]", total)
                if item["state"] in ENDED:
                    over.add(item["n"])
            after = items[-1]["n"]

    def _follow_item(self, item: Json, label: str, total: int) -> None:
        if item["execution"]:
            self.update(self._fetch(item["execution"]), f"{label}/")
        if item["state"] in ENDED and (item["execution"] or item["state"] == State.FAILED):
            line = state_line(f"{label} of {total:,}, {one_line(item['item'])}", item["state"], item["reason"])
            say_state(line, item["state"])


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
