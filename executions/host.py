"""Describing this machine to the runners."""

from django.conf import settings

from executions.runners.job import Host
from flows.workspaces.models import User


def this_host() -> Host:
    return Host(
        data_dir=settings.DATA_DIR,
        sandbox=settings.SANDBOX,
        readable_paths=settings.SANDBOX_PATHS,
        may_run_unconfined=_serves_one_person,
    )


def _serves_one_person() -> bool:
    is_private = settings.REACHED_FROM == "loopback" and not settings.PUBLIC_URL
    return settings.REACHED_FROM == "terminal" or (is_private and User.objects.count() == 1)
