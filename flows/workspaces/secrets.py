"""A workspace's secrets. Values go in through admins, and come out only for steps."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from datetime import datetime
from typing import Any, NamedTuple

from django.db.models import Q, QuerySet
from django.utils import timezone

from flows.base.errors import ConflictError, InvalidError, NotFoundError, TooLargeError
from flows.base.rows import prepared
from flows.base.write import write
from flows.language.names import SECRET_NAME, SECRET_RULE
from flows.language.report import BOM
from flows.language.text import is_storable
from flows.workspaces import audit
from flows.workspaces.encryption import decrypt, encrypt
from flows.workspaces.groups import check_group_of_protection
from flows.workspaces.models import Member, PastSecret, Secret

# A value travels in an environment variable, and Linux allows one of those 128 KiB.
MAX_VALUE_BYTES = 64 * 1024


class Values(NamedTuple):
    known: frozenset[str]
    # The secrets that have also had a value which is not known any more.
    lost: frozenset[str]


def set_secret(member: Member, name: str, value: str | None, **protection: str | list[str] | None) -> Secret:
    """Set a secret's value or protection. What is left out stays as it is, so a new value never lifts a protection."""
    check_secret_name(name)
    with write():
        check_group_of_protection(member, protection.get("requires_approval_by"))
        if value is None:
            member.workspace.past_secrets.filter(name=name).update(**protection)
        secret = store_secret(member, name, value, protection)
        audit.record(
            member.workspace, member.user, "secret.protect" if value is None else "secret.set", name, protection
        )
    return secret


def store_secret(member: Member, name: str, value: str | None, protection: Mapping[str, object]) -> Secret:
    """Store a secret of the workspace or of an environment, inside a `write()`."""
    stored = {**protection, "updated_by": member.user, "updated_at": timezone.now()}
    old = member.workspace.secrets.filter(name=name).first()
    if value is not None:
        # A value that was read from a file saved on Windows may begin with a byte order mark.
        value = value.removeprefix(BOM)
        _check_value(value)
        stored["encrypted"] = encrypt(value)
        if old and _readable(old.encrypted) != value:
            _retire(old)
    elif old is None:
        raise InvalidError("A new secret needs a `value`.")
    return Secret.objects.update_or_create(workspace=member.workspace, name=name, defaults=stored)[0]


def remove_secret(secret: Secret) -> None:
    """Delete a secret inside a `write()`, and keep its value for masking."""
    _retire(secret)
    secret.delete()


def access_secret(member: Member, name: str) -> Secret:
    secret = member.workspace.secrets.filter(name=name).first()
    if secret is None:
        raise NotFoundError("There is no secret of that name in this workspace.")
    return secret


def delete_secret(member: Member, name: str) -> None:
    with write():
        remove_secret(access_secret(member, name))
        audit.record(member.workspace, member.user, "secret.delete", name)


def secret_names(workspace_id: int) -> set[str]:
    """Those of environments are among them, by their qualified names."""
    return {name for (name,) in _names(workspace_id)}


@prepared
def _names(workspace_id: int) -> QuerySet[Secret, tuple[str]]:
    return Secret.objects.filter(workspace=workspace_id).values_list("name")


def secret_values(workspace_id: int, names: Collection[str]) -> dict[str, str]:
    """The secrets' values, by name. A name with no secret is left out."""
    return {name: decrypt(encrypted) for name, encrypted in _encrypted(workspace_id, names)}


@prepared
def _encrypted(workspace_id: int, names: Collection[str]) -> QuerySet[Secret, tuple[str, str]]:
    return Secret.objects.filter(workspace=workspace_id, name__in=names).values_list("name", "encrypted")


def values_since(workspace_id: int, names: Collection[str], since: datetime) -> Values:
    """Every value that these secrets have had since then, for masking."""
    if not names:
        return Values(frozenset(), frozenset())
    values = [(name, _readable(encrypted)) for name, encrypted in _encrypted_since(workspace_id, names, since)]
    return Values(frozenset(value for _, value in values if value), frozenset(n for n, value in values if not value))


@prepared
def _encrypted_since(workspace_id: int, names: Collection[str], since: datetime) -> QuerySet[Secret, Any]:
    return now_and_since(workspace_id, names, since, "name", "encrypted")


def now_and_since(workspace_id: int, names: Collection[str], since: datetime, *columns: str) -> QuerySet[Secret, Any]:
    """These columns of the secrets, and of the values that they have had since then."""
    own = Q(workspace=workspace_id, name__in=names)
    past = PastSecret.objects.filter(own, retired_at__gte=since).values_list(*columns)
    return Secret.objects.filter(own).values_list(*columns).union(past, all=True)


def erase_past_values(workspace_id: int, before: datetime) -> None:
    PastSecret.objects.filter(workspace_id=workspace_id, retired_at__lt=before).update(encrypted="")


def _retire(secret: Secret) -> None:
    kept = ("workspace_id", "name", "encrypted", "requires_approval_by", "flows")
    PastSecret.objects.create(**{field: getattr(secret, field) for field in kept}, retired_at=timezone.now())


def _readable(encrypted: str) -> str | None:
    """The decrypted value, or None if it was erased or was encrypted under another `secret-key`."""
    with suppress(ConflictError):
        return decrypt(encrypted)
    return None


def check_secret_name(name: str) -> None:
    # The name is not repeated either, in case the two were swapped.
    if not SECRET_NAME.fullmatch(name):
        raise InvalidError(SECRET_RULE)


def _check_value(value: str) -> None:
    if not (value and is_storable(value)):
        raise InvalidError("A secret's value cannot be empty, nor hold a NUL character.")
    if len(value.encode()) > MAX_VALUE_BYTES:
        raise TooLargeError("A secret's value is at most 64 KiB.")
