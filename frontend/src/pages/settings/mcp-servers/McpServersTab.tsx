import { useMcpServers } from "@/api/mcpServers";
import { NamedList } from "../parts/NamedList";
import { ServerForm } from "./ServerForm";
import { ServerRow } from "./ServerRow";

export function McpServersTab() {
  const about = (
    <>
      More tools for the model agents that list a server in <code>mcp_servers</code>. Every editor can do that, so give
      a server only the rights that you would give them.
    </>
  );
  return (
    <NamedList
      title="MCP servers"
      about={about}
      listing={useMcpServers()}
      advice="Add one by its address, or by the program to start."
      adding={{ noun: "server", Form: ServerForm }}
    >
      {(server) => <ServerRow server={server} />}
    </NamedList>
  );
}
