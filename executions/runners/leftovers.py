"""Clearing up after an attempt whose worker died."""

from contextlib import suppress

from executions.runners.container import container_name
from executions.runners.engines import find_engine
from executions.runners.job import RefusalError
from executions.runners.scratch import remove_scratch
from executions.runners.unconfined import end_processes


def end_leftovers(key: str) -> None:
    """End the attempt's processes and container on this machine, and delete its scratch folder."""
    end_processes(key)
    with suppress(RefusalError):  # With no engine there is no container.
        find_engine().remove(container_name(key))
    remove_scratch(key)
