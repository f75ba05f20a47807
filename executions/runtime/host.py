"""Describing this machine to the runners."""

from django.conf import settings

from executions.models import Execution
from executions.worker.runners.job import Host, Limits, NetworkRules
from flows.workspaces.models import User


def this_host(execution: Execution | None = None) -> Host:
    """As the steps of that execution may use it."""
    is_alone = _serves_one_person() and not (execution and _came_by_webhook(execution))
    network = NetworkRules(
        is_private=settings.NETWORK == "private" and not is_alone,
        local_ports=settings.LOCAL_PORTS,
        workspace=execution.workspace_id if execution else None,
    )
    return Host(
        data_dir=settings.DATA_DIR,
        sandbox=settings.SANDBOX,
        readable_paths=settings.SANDBOX_PATHS,
        limits=Limits(memory_bytes=settings.STEP_MEMORY_BYTES, processes=settings.STEP_PROCESSES),
        network=network,
        may_run_unconfined=lambda: is_alone,
    )


def _came_by_webhook(execution: Execution) -> bool:
    """Its inputs are then a stranger's, though only one person has an account."""
    return execution.trigger_kind == "webhook"


def _serves_one_person() -> bool:
    is_private = settings.REACHED_FROM == "loopback" and not settings.PUBLIC_URL
    return settings.REACHED_FROM == "terminal" or (is_private and User.objects.count() == 1)
