"""The MCP servers that agents may use. Their headers and variables go in through admins, and are never shown again."""

import json
import re
from collections.abc import Mapping
from dataclasses import asdict, dataclass

from django.utils import timezone

from flows.base.errors import InvalidError, NotFoundError, check_resource_name
from flows.base.write import write
from flows.connections.providers import check_address
from flows.language.agents import OWN_NAMES
from flows.language.names import IMAGE_NAME, SECRET_NAME
from flows.language.text import is_storable
from flows.models import McpServer
from flows.workspaces import audit
from flows.workspaces.encryption import decrypt, encrypt
from flows.workspaces.models import Member, Workspace

_HEADER_NAME = re.compile(r"[A-Za-z0-9_-]{1,64}")
_HEADER_VALUE = re.compile(r"[!-~]([ -~]*[!-~])?")


@dataclass(frozen=True)
class Target:
    """Where a server's secrets go: to an address, or to a program."""

    url: str
    command: list[str]
    image: str


def access_mcp_server(workspace: Workspace, name: str) -> McpServer:
    if server := workspace.mcp_servers.filter(name=name).first():
        return server
    raise NotFoundError(
        f"There is no MCP server '{name}' in this workspace. An admin can add it under Settings, MCP servers."
    )


def secrets_of(server: McpServer) -> dict[str, str]:
    """The headers for an address, or the variables for a program."""
    return dict(json.loads(decrypt(server.encrypted_secrets))) if server.secret_names else {}


def set_mcp_server(
    member: Member, name: str, description: str, target: Target, secrets: Mapping[str, str] | None
) -> McpServer:
    """With no secrets given, the server keeps those that it has."""
    check_resource_name("server", name)
    if name in OWN_NAMES:
        raise InvalidError(f"'{name}' is the name of one of Sayso's own tools. Choose another.")
    _check_target(target)
    _check_secrets(secrets or {}, are_headers=bool(target.url))
    with write():
        server, _ = McpServer.objects.select_for_update().get_or_create(workspace=member.workspace, name=name)
        if secrets is not None:
            server.secret_names, server.encrypted_secrets = sorted(secrets), encrypt(json.dumps(secrets))
        elif server.secret_names and target != Target(server.url, server.command, server.image):
            raise InvalidError(
                "Stored secrets never go to a new address or program. Give `headers` or `env` again, or an empty map."
            )
        server.url, server.command, server.image = target.url, target.command, target.image
        server.description, server.updated_at = description, timezone.now()
        server.save()
        detail = asdict(target) | {"secrets_changed": secrets is not None}
        audit.record(member.workspace, member.user, "mcp_server.set", name, detail)
    return server


def delete_mcp_server(member: Member, name: str) -> None:
    with write():
        access_mcp_server(member.workspace, name).delete()
        audit.record(member.workspace, member.user, "mcp_server.delete", name)


def _check_target(target: Target) -> None:
    if bool(target.url) == bool(target.command or target.image):
        raise InvalidError("An MCP server has either a `url`, or a `command`, an `image` or both.")
    if target.url:
        check_address("url", target.url)
    if target.image and not IMAGE_NAME.fullmatch(target.image):
        raise InvalidError("`image` must be a name like `debian:12`, starting with a letter or a digit.")
    if not all(map(is_storable, target.command)) or "" in target.command[:1]:
        raise InvalidError("`command` must name a program, and hold no NUL.")


def _check_secrets(secrets: Mapping[str, str], *, are_headers: bool) -> None:
    # Nothing is repeated, in case a name and its value were swapped.
    for name, value in secrets.items():
        if are_headers and not (_HEADER_NAME.fullmatch(name) and _HEADER_VALUE.fullmatch(value)):
            raise InvalidError("A header's name has letters, digits, '-' and '_', and its value is one line of ASCII.")
        if not are_headers and not (SECRET_NAME.fullmatch(name) and is_storable(value)):
            raise InvalidError("A variable's name has letters, digits and '_', no digit first, and its value no NUL.")
