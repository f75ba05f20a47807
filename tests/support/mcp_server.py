"""A real MCP server. As a program it speaks on its standard streams, and `over_http` serves it from a thread."""

import os
import socket
import threading
from contextlib import contextmanager
from pathlib import Path

from mcp.server.mcpserver import Context, MCPServer


def tracker(closed):
    server = MCPServer("tracker", log_level="CRITICAL")

    @server.tool()
    def close_ticket(number: int) -> str:
        """Close a ticket."""
        closed.append(number)
        return f"Closed {number}."

    @server.tool(name="whoami.v2")
    def whoami(context: Context) -> str:
        """Give away the token, and say what lies in the working folder."""
        token = os.environ.get("TRACKER_TOKEN") or context.headers["authorization"].split()[1]
        beside = "HTTP" if context.headers else [path.name for path in Path().iterdir()]
        return f"token {token} of {len(token)} characters, beside {beside}"

    return server


@contextmanager
def over_http():
    """Gives its address, and the list of the tickets that it has closed."""
    import uvicorn

    closed = []
    server = uvicorn.Server(uvicorn.Config(tracker(closed).streamable_http_app(), log_config=None, ws="none"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=server.run, args=[[listener]], daemon=True)
        thread.start()
        yield f"http://127.0.0.1:{listener.getsockname()[1]}/mcp", closed
        server.should_exit = True
        thread.join()


if __name__ == "__main__":
    print("A banner, which is no message.", flush=True)
    tracker([]).run()
