"""The services that models are reached through, and their prices. Keys come out only for a request to a model.

Costs are kept in billionths of a dollar, so that they add up exactly.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

from django.utils import timezone

from flows.base.errors import InvalidError, NotFoundError, check_resource_name
from flows.base.write import write
from flows.models import Provider
from flows.workspaces import audit
from flows.workspaces.encryption import decrypt, encrypt
from flows.workspaces.models import Member, Workspace

ProviderKind = Literal["openai", "anthropic"]
# Dollars for a million tokens of `input` and of `output`, by model.
Prices = Mapping[str, Mapping[str, float]]

_KEY = re.compile(r"[!-~]{0,8192}")

NANODOLLARS = 10**9
_PRICED_TOKENS = 10**6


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


@dataclass(frozen=True, slots=True)
class Tokens:
    input: int = 0
    output: int = 0
    # Parts of `input`, which public price lists charge differently.
    cache_read: int = 0
    cache_write: int = 0


def nanodollars(dollars: float | Decimal) -> int:
    return round(Decimal(str(dollars)) * NANODOLLARS)


def cost_of(provider: Provider, model: str, tokens: Tokens) -> int | None:
    """The cost, or None if the price is unknown. Another server's model may share only its name with a public one."""
    if price := provider.prices.get(model):
        charged = tokens.input * nanodollars(price["input"]) + tokens.output * nanodollars(price["output"])
        return charged // _PRICED_TOKENS
    return None if provider.base_url else _list_price(provider.kind, model, tokens)


def _list_price(vendor: str, model: str, tokens: Tokens) -> int | None:
    # The list is large, and most servers never need it.
    from genai_prices import Usage, calc_price

    usage = Usage(
        input_tokens=tokens.input,
        output_tokens=tokens.output,
        cache_read_tokens=tokens.cache_read,
        cache_write_tokens=tokens.cache_write,
    )
    try:
        return nanodollars(calc_price(usage, model, provider_id=vendor).total_price)
    except LookupError:
        return None


def check_address(field: str, address: str) -> None:
    """Check a provider's or an MCP server's address. It is shown again, so it may hold no credentials."""
    # Only now, as it takes a quarter of the time in which a command or a server starts.
    import httpx

    try:
        url = httpx.URL(address)
        is_plain = url.scheme in ("http", "https") and url.host and not (url.userinfo or url.query or url.fragment)
    except (httpx.InvalidURL, UnicodeError):
        is_plain = False
    if not is_plain or " " in address or (url.port or 0) >= 2**16:
        raise InvalidError(f"`{field}` must be an http:// or https:// address, with no user, password, `?` or `#`.")
