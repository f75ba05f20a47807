"""Where an execution's work was sent back, as its body in the API tells it."""

from datetime import datetime

from console.cli.terminal import Json


def end_of(attempt: Json) -> datetime:
    """Times do not sort as text, since one on a whole second has no fraction."""
    return datetime.fromisoformat(attempt["finished_at"])


def ended_attempts(execution: Json) -> list[tuple[Json, Json]]:
    """Each with its node, in the order in which they ended."""
    nodes, steps = execution["graph"]["nodes"], execution["steps"]
    ended = ((node, each) for node in nodes for each in steps[node["id"]]["attempts"] if each["finished_at"])
    return sorted(ended, key=lambda pair: end_of(pair[1]))


def restarts(execution: Json) -> list[tuple[Json, Json]]:
    return [(node, attempt) for node, attempt in ended_attempts(execution) if attempt["sent_back"]]
