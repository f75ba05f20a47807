"""The services that models are reached through. Keys go in through admins, and come out only for a request."""

import re
from collections.abc import Mapping
from typing import Literal

from django.utils import timezone

from flows.addresses import check_address
from flows.models import Provider
from flows.workspaces import audit
from flows.workspaces.encryption import decrypt, encrypt
from flows.workspaces.errors import InvalidError, NotFoundError
from flows.workspaces.models import Member, Workspace
from flows.workspaces.resource_names import check_resource_name
from flows.workspaces.write import write

ProviderKind = Literal["openai", "anthropic"]
# Dollars for a million tokens of `input` and of `output`, by model.
Prices = Mapping[str, Mapping[str, float]]

_KEY = re.compile(r"[!-~]{0,8192}")


def access_provider(workspace: Workspace, name: str) -> Provider:
    if provider := workspace.providers.filter(name=name).first():
        return provider
    others = ", ".join(workspace.providers.order_by("name").values_list("name", flat=True)[:10])
    has = f", which has: {others}" if others else ""
    raise NotFoundError(f"There is no provider '{name}' in this workspace{has}. {_how_to_add(name)}")


def key_of(provider: Provider) -> str:
    return decrypt(provider.encrypted_key) if provider.encrypted_key else ""


def set_provider(
    member: Member, name: str, kind: ProviderKind, base_url: str, key: str | None, prices: Prices
) -> Provider:
    """With no key, the provider keeps the one that it has. An empty key removes it."""
    check_resource_name("provider", name)
    if base_url := base_url.strip().rstrip("/"):
        check_address("base_url", base_url)
    with write():
        provider, _ = Provider.objects.select_for_update().get_or_create(workspace=member.workspace, name=name)
        if key is not None:
            provider.encrypted_key = _encrypted(key.strip())
        elif provider.encrypted_key and (provider.kind, provider.base_url) != (kind, base_url):
            raise InvalidError("A stored key is never sent to a new address. Give `api_key` again, or an empty one.")
        if not (base_url or provider.encrypted_key):
            raise InvalidError("A provider needs an `api_key`, a `base_url` or both.")
        provider.kind, provider.base_url, provider.prices, provider.updated_at = kind, base_url, prices, timezone.now()
        provider.save()
        detail = {"kind": kind, "base_url": base_url, "prices": prices, "key_changed": key is not None}
        audit.record(member.workspace, member.user, "provider.set", name, detail)
    return provider


def delete_provider(member: Member, name: str) -> None:
    with write():
        access_provider(member.workspace, name).delete()
        audit.record(member.workspace, member.user, "provider.delete", name)


def _encrypted(key: str) -> str:
    if not _KEY.fullmatch(key):
        raise InvalidError("A key is printable ASCII, with no space or line break in it.")
    return key and encrypt(key)


def _how_to_add(name: str) -> str:
    locally = f"; for `sayso run`, set {name.upper()}_API_KEY" if name in ("openai", "anthropic") else ""
    return f"An admin can add it under Settings, Providers{locally}."
