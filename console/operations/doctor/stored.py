"""Checks of the database and of what it shows. It is opened so that nothing can be written."""

from pathlib import Path

from django.conf import settings
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from console.operations import vitals
from console.operations.data_folder import check_belongs_to_database, holds_data
from console.operations.doctor.findings import CheckResult, fine, problem, warning
from executions.worker.remote.calls import own_version
from flows.base.errors import ConflictError
from flows.models import Provider
from flows.workspaces.encryption import decrypt
from flows.workspaces.models import Contact, Runner, Secret
from flows.workspaces.runners import runner_labels

# Far more than the sweeper's five seconds.
_LATE_SECONDS = 60


def database() -> CheckResult:
    if settings.CLUSTER:
        from console.operations.cluster_services import checked_postgresql

        with checked_postgresql(settings.CLUSTER):
            check_belongs_to_database(settings.DATA_DIR)
            return _schema()
    if not holds_data(settings.DATA_DIR):
        return warning("There is none yet.", "`sayso serve` makes it.")
    _read_only(Path(connection.settings_dict["NAME"]))
    with connection.cursor() as cursor:
        if (answer := cursor.execute("PRAGMA quick_check(1)").fetchone()[0]) != "ok":
            return problem(f"It is damaged: {' '.join(answer.split())}.", "Restore a backup.")
    return _schema()


def key() -> CheckResult:
    file = settings.SECRET_KEY_FILE
    if not settings.SECRET_KEY:
        return problem(f"{file} is missing or empty.", "Put it back from a backup, or check SAYSO_DATA_DIR.")
    if file.stat().st_mode & 0o077:
        return problem(f"{file} is open to other accounts.", f"Run `chmod 600 {file}`.")
    stored = [*Secret.objects.values_list("encrypted", flat=True)]
    stored += Provider.objects.exclude(encrypted_key="").values_list("encrypted_key", flat=True)
    if unreadable := sum(not _decrypts(each) for each in stored):
        fix = "Put back the `secret-key` that they were saved with, or set them again."
        return problem(f"It does not open {unreadable} of the {len(stored)} stored secrets.", fix)
    return fine("It is private, and opens every stored secret.")


def redis() -> CheckResult:
    from console.operations.cluster_services import check_redis

    assert settings.CLUSTER
    check_redis(settings.CLUSTER.redis_url)
    return fine("It answers, and wants a password.")


def workers() -> CheckResult:
    from executions.coordinator.queue import Queue

    assert settings.CLUSTER
    if not (answers := Queue(settings.CLUSTER.redis_url).app.control.ping(timeout=2)):
        return problem("None answers, so no step runs.", "Start `sayso worker`, with these settings.")
    return fine(f"Answering: {', '.join(sorted(name for answer in answers for name in answer))}.")


def backlog() -> CheckResult:
    if (delay := vitals.timer_delay_seconds()) > _LATE_SECONDS:
        return problem(f"A timer is {delay:.0f} s overdue.", "Start `sayso serve`. If it runs, its log has the cause.")
    running, queued, wait = vitals.running_attempts(), vitals.queued_attempts(), vitals.queue_wait_seconds()
    if wait > _LATE_SECONDS:
        command = "`sayso worker`" if settings.CLUSTER else "`sayso serve`"
        fix = "Raise SAYSO_SLOTS, or add a worker to a cluster." if running else f"Start {command}."
        return warning(f"A step has waited {wait:.0f} s for a slot. Running: {running}. Queued: {queued}.", fix)
    return fine(f"Nothing is late. Steps running: {running}. Queued: {queued}.")


def runners() -> CheckResult:
    version = own_version()
    if others := Runner.objects.exclude(version__in=("", version)).values_list("workspace__name", "name"):
        names = ", ".join(sorted("/".join(each) for each in others))
        return warning(f"These were last of another version, and get no work: {names}.", f"Install {version} on them.")
    for queue in vitals.runner_queues():
        if queue.label not in runner_labels(queue.workspace_id, only_online=True):
            wait = f"A step of {queue.workspace} has waited {queue.wait_seconds:.0f} s for the label '{queue.label}'."
            return warning(f"{wait} No runner that has it is online.", "Start one with `sayso runner`.")
    return fine("Online: {online}. Offline: {offline}.".format_map(vitals.runners()))


def notifications() -> CheckResult:
    if failing := [f"{each.workspace.name}/{each.name}" for each in vitals.failing_channels()]:
        fix = "An admin of the workspace finds the cause, and a test, under Settings, Notifications."
        return warning(f"The last message failed for {', '.join(sorted(failing))}.", fix)
    if failed := Contact.objects.exclude(last_error="").select_related("user").first():
        fix = "Check the server's mail and Slack settings. That person can send a test under Settings, Messages."
        return warning(f"The last message to {failed.user.username} failed. {failed.last_error}", fix)
    return fine("No channel is failing.")


def _read_only(file: Path) -> None:
    """Even a reader makes SQLite's side files, unless it is told that nobody writes, as nobody does without them."""
    mode = "mode=ro" if Path(f"{file}-wal").exists() else "immutable=1"
    connection.settings_dict.update(NAME=f"{file.as_uri()}?{mode}", OPTIONS={})


def _schema() -> CheckResult:
    executor = MigrationExecutor(connection)
    if executor.loader.applied_migrations.keys() - executor.loader.graph.nodes.keys():
        return problem("It was last used by a newer Sayso.", "Upgrade this one.")
    if not executor.loader.applied_migrations:
        return warning("It is empty.", "`sayso serve` sets it up.")
    if executor.migration_plan(executor.loader.graph.leaf_nodes()):
        return warning("It is an earlier release's.", "Make a backup. The next start migrates it.")
    return fine(f"{connection.display_name} answers, and is up to date.")


def _decrypts(stored: str) -> bool:
    try:
        decrypt(stored)
    except ConflictError:
        return False
    return True
