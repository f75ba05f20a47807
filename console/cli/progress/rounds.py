"""Where an execution's work was sent back, as its body in the API tells it."""

from console.cli.terminal import Json


def ended_attempts(execution: Json) -> list[tuple[Json, Json]]:
    """Each with its node, in the order in which they ended."""
    nodes, steps = execution["graph"]["nodes"], execution["steps"]
    ended = ((node, each) for node in nodes for each in steps[node["id"]]["attempts"] if each["finished_at"])
    return sorted(ended, key=lambda pair: pair[1]["finished_at"])


def restarts(execution: Json) -> list[tuple[Json, Json]]:
    return [(node, attempt) for node, attempt in ended_attempts(execution) if attempt["sent_back"]]
