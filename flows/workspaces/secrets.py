"""A workspace's secrets. Values go in through admins, and come out only for steps."""

from collections.abc import Collection
from typing import NamedTuple

from django.db.models import Q, QuerySet
from django.utils import timezone

from flows.spec.names import SECRET_NAME, SECRET_RULE
from flows.spec.storable import is_storable
from flows.workspaces import audit
from flows.workspaces.encryption import decrypt, encrypt
from flows.workspaces.errors import InvalidError, NotFoundError, TooLargeError
from flows.workspaces.models import Member, Secret
from flows.workspaces.roles import Role
from flows.workspaces.write import write

# A value travels in an environment variable, and Linux allows one of those 128 KiB.
MAX_VALUE_BYTES = 64 * 1024


class Protection(NamedTuple):
    requires_approval_by: str | None
    flows: list[str] | None


def set_secret(member: Member, name: str, value: str | None, **protection: str | list[str] | None) -> Secret:
    """What is left out stays as it is, so a new value never lifts a protection."""
    _check_name(name)
    stored = {**protection, "updated_by": member.user, "updated_at": timezone.now()}
    if value is not None:
        _check_value(value)
        stored["encrypted"] = encrypt(value)
    with write():
        secret, is_new = Secret.objects.update_or_create(workspace=member.workspace, name=name, defaults=stored)
        if is_new and value is None:
            raise InvalidError("A new secret needs a `value`.")
        audit.record(
            member.workspace, member.user, "secret.protect" if value is None else "secret.set", name, protection
        )
    return secret


def delete_secret(member: Member, name: str) -> None:
    with write():
        deleted, _ = member.workspace.secrets.filter(name=name).delete()
        if not deleted:
            raise NotFoundError("There is no secret of that name in this workspace.")
        audit.record(member.workspace, member.user, "secret.delete", name)


def secret_names(workspace_id: int) -> set[str]:
    return set(Secret.objects.filter(workspace_id=workspace_id).values_list("name", flat=True))


def secret_values(workspace_id: int, names: Collection[str]) -> dict[str, str]:
    """A name with no secret is left out."""
    found = Secret.objects.filter(workspace_id=workspace_id, name__in=names)
    return {name: decrypt(encrypted) for name, encrypted in found.values_list("name", "encrypted")}


def protections(workspace_id: int) -> dict[str, Protection]:
    """Of the secrets that have any."""
    secrets = Secret.objects.filter(workspace_id=workspace_id)
    protected = secrets.filter(Q(requires_approval_by__isnull=False) | Q(flows__isnull=False))
    rows = protected.values_list("name", "requires_approval_by", "flows")
    return {name: Protection(role, flows) for name, role, flows in rows}


def people_who_count(workspace_id: int, required: str) -> QuerySet[Member]:
    """Those who have the role that a secret requires, or a higher one."""
    roles = [role for role in Role if Role(required.removeprefix("role:")) in role.included()]
    return Member.objects.filter(workspace_id=workspace_id, role__in=roles, user__is_active=True)


def _check_name(name: str) -> None:
    # The name is not repeated either, in case the two were swapped.
    if not SECRET_NAME.fullmatch(name):
        raise InvalidError(SECRET_RULE)


def _check_value(value: str) -> None:
    if not (value and is_storable(value)):
        raise InvalidError("A secret's value cannot be empty, nor hold a NUL character.")
    if len(value.encode()) > MAX_VALUE_BYTES:
        raise TooLargeError("A secret's value is at most 64 KiB.")
