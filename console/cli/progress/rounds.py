"""Where an execution's work was sent back, as its body in the API tells it."""

from console.cli.terminal import Json
from executions.engine.states import State
from flows.spec.contract import APPROVED, OUTCOME


def ended_attempts(execution: Json) -> list[tuple[Json, Json]]:
    """Each with its node, in the order in which they ended."""
    nodes, steps = execution["graph"]["nodes"], execution["steps"]
    ended = ((node, each) for node in nodes for each in steps[node["id"]]["attempts"] if each["finished_at"])
    return sorted(ended, key=lambda pair: pair[1]["finished_at"])


def restarts(execution: Json) -> list[tuple[Json, Json]]:
    return [pair for pair in ended_attempts(execution) if _sent_back(execution, *pair)]


def _sent_back(execution: Json, node: Json, attempt: Json) -> bool:
    """A contract says so in its result and a gate in its outcome. An approval queues its target that instant."""
    if not node["restart_from"] or attempt["state"] != State.SUCCEEDED:
        return False
    if attempt["result"]:
        return bool(attempt["result"]["status"] == "restart")
    if node["kind"] == "gate":
        return bool(attempt["outputs"].get(OUTCOME) != APPROVED)
    targets = (step for id, step in execution["steps"].items() if f"{id}/".startswith(f"{node['restart_from']}/"))
    return any(each["queued_at"] == attempt["finished_at"] for step in targets for each in step["attempts"])
