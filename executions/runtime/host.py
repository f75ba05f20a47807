"""Describing this machine to the worker."""

from django.conf import settings
from django.db.models import QuerySet

from executions.models import Execution
from executions.worker.programs.job import Host, host_from
from flows.base.rows import prepared
from flows.workspaces.models import User


def configured_host() -> Host:
    return host_from(settings, settings.DATA_DIR)


def this_host() -> Host:
    """This machine, for a program that belongs to no execution."""
    return configured_host().for_steps_of(None, is_trusted=_serves_one_person())


def is_trusted(execution: Execution) -> bool:
    """A webhook's inputs are a stranger's, even where only one person has an account."""
    return execution.trigger_kind != "webhook" and _serves_one_person()


def _serves_one_person() -> bool:
    is_private = settings.REACHED_FROM == "loopback" and not settings.PUBLIC_URL
    return settings.REACHED_FROM == "terminal" or (is_private and len(_two_users()) == 1)


@prepared
def _two_users() -> QuerySet[User, tuple[int]]:
    return User.objects.values_list("pk")[:2]
