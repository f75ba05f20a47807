"""A workspace's secrets. Values go in through admins, and come out only for steps."""

from collections.abc import Collection

from django.utils import timezone

from flows.spec.names import SECRET_NAME
from flows.workspaces import audit
from flows.workspaces.encryption import decrypt, encrypt
from flows.workspaces.errors import InvalidError, NotFoundError, TooLargeError
from flows.workspaces.models import Member, Secret
from flows.workspaces.write import write

# A value travels in an environment variable, and Linux allows one of those 128 KiB.
MAX_VALUE_BYTES = 64 * 1024


def set_secret(member: Member, name: str, value: str) -> Secret:
    _check(name, value)
    stored = {"encrypted": encrypt(value), "updated_by": member.user, "updated_at": timezone.now()}
    with write():
        secret, _ = Secret.objects.update_or_create(workspace=member.workspace, name=name, defaults=stored)
        audit.record(member.workspace, member.user, "secret.set", name)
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


def _check(name: str, value: str) -> None:
    # The name is not repeated either, in case the two were swapped.
    if not SECRET_NAME.fullmatch(name):
        raise InvalidError("A secret's name is up to 64 letters, digits and '_', and does not start with a digit.")
    if not value or "\0" in value:
        raise InvalidError("A secret's value cannot be empty, nor hold a NUL character.")
    if len(value.encode()) > MAX_VALUE_BYTES:
        raise TooLargeError("A secret's value is at most 64 KiB.")
