"""The MCP servers that agents may use. Their headers and variables can be written, and never read."""

from ninja import Query, Router

from console.api.auth import ADMINS, MemberRequest
from console.schemas.base import Page
from console.schemas.connections import Dependents, McpServer, McpServerBody, McpServerTest
from console.schemas.paging import Paging
from executions.actions.dependents import broken_by_deleting
from executions.runtime.host import this_host
from flows import models
from flows.base.errors import InvalidError
from flows.connections import mcp_servers

router = Router(tags=["MCP servers"])


@router.get("/mcp-servers", response=Page[McpServer], auth=ADMINS)
def list_mcp_servers(request: MemberRequest, paging: Query[Paging]) -> Page[McpServer]:
    return paging.newest_first(request.auth.workspace.mcp_servers.all(), _present)


@router.put("/mcp-servers/{name}", response=McpServer, auth=ADMINS)
def set_mcp_server(request: MemberRequest, name: str, body: McpServerBody) -> McpServer:
    """Make a server, or replace it. Any editor can then give its tools to an agent."""
    target = mcp_servers.Target((body.url or "").strip(), body.command or [], body.image or "")
    given, misplaced = (body.headers, body.env) if target.url else (body.env, body.headers)
    if misplaced:
        raise InvalidError("`headers` go with a `url`, and `env` with a `command` or an `image`.")
    secrets = None if given is None else {key: value.get_secret_value() for key, value in given.items()}
    return _present(mcp_servers.set_mcp_server(request.auth, name, body.description, target, secrets))


@router.get("/mcp-servers/{name}/dependents", response=Dependents, auth=ADMINS)
def get_mcp_server_dependents(request: MemberRequest, name: str) -> Dependents:
    """What deleting it would break."""
    mcp_servers.access_mcp_server(request.auth.workspace, name)
    return Dependents.model_validate(broken_by_deleting(request.auth.workspace, "MCP-server", name))


@router.delete("/mcp-servers/{name}", response={204: None}, auth=ADMINS)
def delete_mcp_server(request: MemberRequest, name: str) -> None:
    mcp_servers.delete_mcp_server(request.auth, name)


@router.post("/mcp-servers/{name}/test", response=McpServerTest, auth=ADMINS)
def try_mcp_server(request: MemberRequest, name: str) -> McpServerTest:
    """Connect to the server, or start it, and list its tools. 409 says why that failed."""
    server = mcp_servers.access_mcp_server(request.auth.workspace, name)
    from executions.agents import probes

    return McpServerTest(tools=probes.tools_of(server, this_host()))


def _present(server: models.McpServer) -> McpServer:
    return McpServer(
        name=server.name,
        description=server.description,
        url=server.url or None,
        header_names=server.secret_names if server.url else [],
        command=server.command,
        image=server.image or None,
        env_names=[] if server.url else server.secret_names,
        updated_at=server.updated_at,
    )
