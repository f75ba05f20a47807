"""A workspace's runners. Admins make and revoke them, and each has a token that opens only the runners' calls."""

from collections.abc import Sequence
from datetime import timedelta
from typing import Any

from django.db.models import QuerySet
from django.utils import timezone

from flows.base import rows
from flows.base.errors import ConflictError, InvalidError, NotFoundError, check_resource_name
from flows.base.rows import prepared
from flows.base.write import write
from flows.workspaces import audit, credentials
from flows.workspaces.groups import check_group_of_protection
from flows.workspaces.models import Member, Runner

TOKEN_PREFIX = "sayso_runner_"
MOST_RUNNERS, MOST_LABELS = 1000, 20
# An idle runner calls a little more often than once a minute.
_ONLINE_FOR = timedelta(seconds=90)
_SEEN_NOTED_EVERY = timedelta(seconds=20)


def create_runner(member: Member, name: str, labels: Sequence[str], **protection: Any) -> tuple[Runner, str]:
    """Returns the runner and its token, which cannot be had again."""
    check_resource_name("runner", name)
    terms, text = {"labels": _checked(labels), **protection}, TOKEN_PREFIX + credentials.new_text()
    with write():
        check_group_of_protection(member, protection.get("requires_approval_by"))
        runners = member.workspace.runners
        if runners.filter(name=name).exists():
            raise ConflictError(f"There is a runner called '{name}' already. Revoke it, or choose another name.")
        if runners.count() >= MOST_RUNNERS:
            raise ConflictError(f"A workspace has at most {MOST_RUNNERS:,} runners. Revoke those that are gone.")
        runner = runners.create(name=name, digest=credentials.digest_of(text), created_by=member.user, **terms)
        audit.record(member.workspace, member.user, "runner.create", name, terms)
    return runner, text


def change_runner(member: Member, name: str, **terms: Any) -> Runner:
    """Change its labels or its protection. What is left out stays as it is."""
    if "labels" in terms:
        terms["labels"] = _checked(terms["labels"] or ())
    with write():
        check_group_of_protection(member, terms.get("requires_approval_by"))
        Runner.objects.filter(pk=access_runner(member, name).pk).update(**terms)
        audit.record(member.workspace, member.user, "runner.change", name, terms)
        return access_runner(member, name)


def revoke_runner(member: Member, name: str) -> int:
    """Returns the id that it had."""
    with write():
        runner_id = access_runner(member, name).pk
        Runner.objects.filter(pk=runner_id).delete()
        audit.record(member.workspace, member.user, "runner.revoke", name)
    return runner_id


def access_runner(member: Member, name: str) -> Runner:
    runner = member.workspace.runners.filter(name=name).first()
    if runner is None:
        raise NotFoundError("There is no runner of that name in this workspace.")
    return runner


def _checked(labels: Sequence[str]) -> list[str]:
    if not 1 <= len(labels) <= MOST_LABELS:
        raise InvalidError(f"A runner needs from 1 to {MOST_LABELS} labels, by which steps ask for it.")
    for label in labels:
        check_resource_name("label", label)
    return list(dict.fromkeys(labels))


def find_runner(token: str) -> Runner | None:
    return _with_digest.first(credentials.digest_of(token))


@prepared
def _with_digest(digest: str) -> QuerySet[Runner]:
    return Runner.objects.filter(digest=digest)


def note_call(runner: Runner, process: str, version: str, *, can_work: bool) -> None:
    if process and process == runner.departed_process:
        return
    now = timezone.now()
    is_recent = runner.seen_at and now - runner.seen_at < _SEEN_NOTED_EVERY
    if not (is_recent and runner.version == version and runner.is_online == can_work):
        _note(runner, seen_at=now, version=version, online_until=now + _ONLINE_FOR if can_work else None)


def note_offer(runner: Runner, slots: int, secrets: list[str]) -> None:
    if (runner.slots, runner.secrets) != (slots, secrets):
        _note(runner, slots=slots, secrets=secrets)


def note_leaving(runner: Runner, process: str) -> None:
    _note(runner, online_until=None, departed_process=process)


def _note(runner: Runner, **facts: object) -> None:
    """Nothing is noted if a process has left since the row was read: it may be the one that is calling."""
    with write(alone=False):
        rows.update(Runner, {"id": runner.pk, "departed_process": runner.departed_process}, **facts)


def runner_labels(workspace_id: int, *, only_online: bool = False) -> set[str]:
    runners = Runner.objects.filter(workspace_id=workspace_id)
    runners = runners.filter(online_until__gt=timezone.now()) if only_online else runners
    return {label for labels in runners.values_list("labels", flat=True) for label in labels}


class OfferedSecrets:
    """The secrets that runners keep for themselves, as each last named them."""

    def __init__(self, workspace_id: int) -> None:
        self._runners = Runner.objects.filter(workspace_id=workspace_id).values_list("labels", "secrets", "slots")

    def has(self, name: str) -> bool:
        return any(name in secrets for _, secrets, _ in self._runners)

    def may_have(self, label: str, name: str) -> bool:
        """Until a runner with the label has called, nobody can know."""
        known = [secrets for labels, secrets, slots in self._runners if label in labels and slots]
        return not known or any(name in secrets for secrets in known)
