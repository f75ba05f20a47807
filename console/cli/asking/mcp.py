"""`sayso mcp`: an MCP server whose tools ask a person, or a gate before another MCP server."""

import sys
from typing import Annotated

import typer

from console.cli.asking.terms import with_terms
from flows.base.errors import CommandError
from sayso_client import AsyncClient, Terms


@with_terms
def mcp(
    server: Annotated[list[str] | None, typer.Argument(metavar="[-- SERVER…]", show_default=False)] = None,
    gate: Annotated[
        list[str] | None,
        typer.Option(
            metavar="TOOLS", help="Hold calls of these tools of SERVER. Names with commas; * matches any text."
        ),
    ] = None,
    *,
    terms: Terms,
) -> None:
    """Serve tools that ask a person, over standard input and output. With --gate, stand before another MCP server."""
    import anyio

    tools = [name.strip() for names in gate or () for name in names.split(",") if name.strip()]
    if bool(tools) != bool(server) or (gate and not tools):
        raise CommandError("A gate needs both the tools and the server: sayso mcp --gate TOOL,TOOL -- COMMAND")
    client = AsyncClient()
    if server:
        from console.cli.asking.mcp_gate import Gate

        sys.exit(anyio.run(Gate(client, tools, terms).serve, server))
    from console.cli.asking.mcp_tools import serve_tools

    anyio.run(serve_tools, client, terms)
