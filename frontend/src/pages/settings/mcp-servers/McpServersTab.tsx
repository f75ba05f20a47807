import { useMcpServers } from "@/api/mcpServers";
import { AddButton } from "../parts/AddButton";
import { CardList } from "../parts/CardList";
import { Panel } from "../parts/Panel";
import { ServerForm } from "./ServerForm";
import { ServerRow } from "./ServerRow";

export function McpServersTab() {
  const servers = useMcpServers();
  const about = (
    <>
      More tools for the model agents that list a server in <code>mcp_servers</code>. Every editor can do that, so give
      a server only the rights that you would give them.
    </>
  );
  const add = (
    <AddButton label="New server">
      <ServerForm taken={servers.data?.map(({ name }) => name)} />
    </AddButton>
  );
  return (
    <Panel title="MCP servers" about={about} action={add}>
      <CardList listing={servers} empty="There are none yet. Add one by its address, or by the program to start.">
        {(all) => all.map((server) => <ServerRow key={server.name} server={server} />)}
      </CardList>
    </Panel>
  );
}
