"""Running the checks in order. One that depends on another is left out when that has failed."""

from collections.abc import Callable, Iterator

from django.conf import settings
from django.db import DatabaseError

from console.operations.data_folder import set_up_django
from console.operations.doctor.findings import CheckResult, fine, problem, refused
from flows.base.errors import CommandError, SettingError


def examine() -> Iterator[tuple[str, CheckResult]]:
    yield "settings", (finding := _result_of(_settings))
    if finding.level != "ok":
        return
    from console.operations.doctor import machine, stored

    yield "data folder", (folder := _result_of(machine.data_folder))
    yield "disk space", _result_of(machine.disk_space)
    if settings.CLUSTER or folder.level != "problem":
        yield "database", (database := _result_of(stored.database))
        if database.level == "ok":
            yield "key", _result_of(stored.key)
            yield "backlog", _result_of(stored.backlog)
            yield "runners", _result_of(stored.runners)
            yield "notifications", _result_of(stored.notifications)
    if settings.CLUSTER:
        yield "Redis", (redis := _result_of(stored.redis))
        if redis.level == "ok":
            yield "workers", _result_of(stored.workers)
    yield "sandbox", _result_of(machine.sandbox)
    yield "network", _result_of(machine.network)
    yield "limits", _result_of(machine.step_limits)
    yield "containers", _result_of(machine.container_engine)
    yield "public URL", _result_of(machine.public_url)


def _settings() -> CheckResult:
    set_up_django()
    return fine("They describe a cluster." if settings.CLUSTER else "They describe one server, which runs the steps.")


def _result_of(check: Callable[[], CheckResult]) -> CheckResult:
    try:
        return check()
    except (CommandError, SettingError) as error:
        return refused(error)
    except OSError as error:
        return problem(f"{error.filename}: {error.strerror}.", "Run this as the server's account, with its settings.")
    except DatabaseError as error:
        return problem(f"The database cannot be read: {error}.", "If it is damaged, restore a backup.")
