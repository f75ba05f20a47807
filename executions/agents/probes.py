"""Trying out a provider or an MCP server for an admin. Importing this module loads the agent libraries."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from executions.agents.chat import Chat, ReplyProgress, text_of
from executions.agents.clients import connect
from executions.agents.endings import RunFailedError
from executions.agents.event_loop import Background, background
from executions.agents.model_errors import fault_of, words_of
from executions.agents.scrubbing import Scrubber, credentials_in
from executions.agents.setup import for_models
from executions.agents.tools.mcp import Servers
from executions.agents.tools.tool import Tool
from executions.agents.vendors.connection import Connection
from executions.worker.programs.job import Host, RefusalError, Stop
from flows.base.errors import ConflictError
from flows.connections.mcp_servers import secrets_of
from flows.connections.providers import key_of
from flows.models import McpServer, Provider

_SECONDS = 45
_QUESTION = "Reply with the one word: ready"


def models_of(provider: Provider) -> list[str]:
    scrub = _scrubber(provider)
    with _connected(provider) as (network, connection):
        try:
            return sorted(map(scrub, network.call(partial(_model_names, connection), _SECONDS)))
        except Exception as error:
            status = getattr(error, "status_code", None)
            what = f"did not list its models ({status})" if status else "could not be reached, or is not of this kind"
            raise ConflictError(f"The provider '{provider.name}' {what}: {scrub.quote(words_of(error))}.") from None


def answer_of(provider: Provider, model: str) -> str:
    """Send the model one short request, as an agent would, and return its answer."""
    scrub, progress = _scrubber(provider), ReplyProgress()
    with _connected(provider) as (network, connection):
        try:
            chat = Chat(connection.model(model), [], scrub)
            chat.begin("", _QUESTION)
            return scrub.quote(text_of(network.call(partial(chat.request, progress, lambda _: None), _SECONDS)))
        except Exception as error:
            raise ConflictError(fault_of(error, provider.name, scrub, has_begun=progress.has_begun).reason) from None


def tools_of(server: McpServer, host: Host) -> list[Tool]:
    scrub = Scrubber(credentials_in(secrets_of(server).values()))
    try:
        with Stop() as stop, background(stop) as network:
            servers = Servers(for_models(host), network, scrub)
            with servers.tools_of(server, f"sayso-probe-{secrets.token_hex(16)}") as tools:
                return tools
    except (RunFailedError, RefusalError) as error:
        raise ConflictError(str(error)) from None


def _scrubber(provider: Provider) -> Scrubber:
    return Scrubber(credentials_in([key_of(provider)]))


@contextmanager
def _connected(provider: Provider) -> Iterator[tuple[Background, Connection]]:
    with (
        Stop() as stop,
        background(stop) as network,
        network.entered(connect(provider, key_of(provider))) as connection,
    ):
        yield network, connection


async def _model_names(connection: Connection) -> list[str]:
    return [model.id async for model in connection.list_models()]
