"""Clearing up after an attempt whose worker died."""

from executions.runners.container import container_name
from executions.runners.container_engine import find_engine
from executions.runners.job import RefusalError
from executions.runners.scratch import remove_scratch
from executions.runners.unconfined import end_processes


def end_leftovers(key: str, *, in_container: bool) -> bool:
    """End what the job left running on this machine, and delete its scratch folder. Returns whether all is gone."""
    end_processes(key)
    is_gone = not in_container or _remove_container(key)
    remove_scratch(key)
    return is_gone


def _remove_container(key: str) -> bool:
    try:
        # Which of two engines ran it depended on its network.
        removed = [engine.remove(container_name(key)) for engine in {find_engine(), find_engine("podman")}]
    except RefusalError:
        return False
    return all(removed)
