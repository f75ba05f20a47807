"""Carrying a local run from its start to its end."""

import signal
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import partial

from django.db.models import Q

from console.cli.following import Progress
from console.cli.local.answers import Answers
from console.cli.local.responder import Responder
from console.cli.provider_variables import adopt_providers
from console.cli.terminal import Json, collect_signals, say
from console.presenters.executions import whole
from console.presenters.items import item_page
from console.schemas.executions import ItemFilter
from executions.actions.access import access_attempt, access_execution, executions_of
from executions.actions.control import cancel_execution
from executions.coordinator.embedded import running_engine
from executions.engine.states import State
from executions.files.paths import log_file
from executions.models import Attempt, Execution, Standing
from executions.models.attempts import callers_of
from executions.runtime.host import this_host
from executions.worker.programs.launch import sandbox_kind
from flows.base.errors import ConflictError
from flows.definitions.versions import save_version
from flows.language.bundle import Bundle
from flows.language.documents import Document
from flows.language.environments import within
from flows.workspaces.accounts import add_user
from flows.workspaces.environments import set_environment, set_variable
from flows.workspaces.members import DEFAULT_WORKSPACE
from flows.workspaces.models import Member
from flows.workspaces.roles import Role
from flows.workspaces.secrets import set_secret

_POLL_SECONDS = 0.05


def set_up_workspace(
    saved: Iterable[tuple[Document, str | Bundle]],
    secrets: Mapping[str, str],
    variables: Mapping[str, str] | None = None,
) -> Member:
    """Give the run's database its one account, with the providers, values, environments, flows and agents."""
    member = add_user("local", DEFAULT_WORKSPACE, Role.ADMIN)
    adopt_providers(member)
    for secret, value in secrets.items():
        set_secret(member, secret, value)
    variables, environments = variables or {}, set[str]()
    for document, source in saved:
        save_version(member, document.kind, source)
        environments.update(each.name for each in document.references if each.kind == "Environment")
    for name in within("", variables):
        set_variable(member, name, variables[name])
    for environment in environments:
        own = {name: variables[full] for name, full in within(environment, variables).items()}
        set_environment(member, environment, own, {})
    return member


def run_to_end(member: Member, begin: Callable[[], Execution], answers: Answers) -> Json:
    if (host := this_host()).sandbox == "auto" and sandbox_kind(host) == "none":
        say("warning: No sandbox works on this machine, so steps with no image run unconfined.", "yellow")

    interruptions = collect_signals(signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
    progress = Progress(partial(_fetch, member), partial(_read_log, member), partial(_read_items, member))
    responder = Responder(member, answers)
    # First, so that the engine takes up nothing of a killed run that resuming it would only stop again.
    name = begin().name
    progress.skip_ended(_fetch(member, name))
    with running_engine():
        # The root comes first, and a child may outlast it to run its handlers.
        while unfinished := executions_of(member).filter(finished_at=None).order_by("pk").first():
            progress.update(_fetch(member, name))
            if reason := "Interrupted." if interruptions else _dead_end(member, responder):
                with suppress(ConflictError):
                    cancel_execution(member, unfinished.name, reason)
            time.sleep(_POLL_SECONDS)
    # Only now have stopped programs finished their logs.
    execution = _fetch(member, name)
    progress.update(execution)
    return execution


def _dead_end(member: Member, responder: Responder) -> str | None:
    """A wait that nobody can answer ends the run, once everything else has got as far as it can."""
    reason = responder.respond()
    if not reason or Attempt.objects.filter(Q(state=State.PENDING) | Q(lease_until__isnull=False)).exists():
        return None
    # A child that waits for its turn behind the one that asks gets no further, and nor do its callers.
    queued = executions_of(member).filter(queue_entries__standing=Standing.WAITING)
    stuck = [pk for each in queued for pk in (each.pk, *(call.execution_id for call in callers_of(each)))]
    busy = executions_of(member).filter(state__in=(State.PENDING, State.RUNNING)).exclude(pk__in=stuck)
    return None if busy.exists() else reason


def _fetch(member: Member, name: str) -> Json:
    return whole(access_execution(member, name).pk).model_dump(mode="json")


def _read_items(member: Member, execution: str, step: str, number: int, after: int) -> Json:
    query = ItemFilter.model_validate({"cursor": str(after)})
    return item_page(access_attempt(member, execution, step, number), query).model_dump(mode="json")


def _read_log(member: Member, execution: str, step: str, number: int, offset: int, item: int | None) -> Iterator[bytes]:
    attempt = access_attempt(member, execution, step, number, item)
    if attempt and log_file(attempt).exists():
        with log_file(attempt).open("rb") as file:
            file.seek(offset)
            yield from iter(partial(file.read, 64 * 1024), b"")
