"""Making the providers `openai` and `anthropic` from the variables that their own tools read."""

from typing import get_args

from console.cli.terminal import say
from flows.base.errors import InvalidError
from flows.connections.providers import ProviderKind, set_provider
from flows.workspaces.models import Member
from sayso_client.login import setting


def adopt_providers(member: Member) -> list[str]:
    """Make the providers and return their names. A key goes only to the address that was set beside it."""
    adopted = []
    for kind in get_args(ProviderKind):
        key, base_url = (setting(f"{kind.upper()}_{part}") for part in ("API_KEY", "BASE_URL"))
        try:
            if key or base_url:
                adopted.append(set_provider(member, kind, kind, base_url, key, {}).name)
        except InvalidError as error:
            say(f"warning: The {kind.upper()}_ variables make no provider. {error}", "yellow")
    return adopted
