import { IconTerminal2, IconWorld } from "@tabler/icons-react";
import { useDeleteMcpServer, useTestMcpServer } from "@/api/mcpServers";
import type { McpServer } from "@/api/types";
import { Tag } from "@/components/content/Tag";
import { FailureNotice } from "@/components/feedback/Notice";
import { CardRow } from "../parts/Card";
import { ConnectionControls } from "../parts/ConnectionControls";
import { DeletionForm } from "../parts/Dependents";
import { useForgetOnChange } from "../parts/useForgetOnChange";
import { ServerForm } from "./ServerForm";
import { ToolList } from "./ToolList";

export function ServerRow({ server }: { server: McpServer }) {
  const { name, description, url, command, image } = server;
  const test = useTestMcpServer(name);
  useForgetOnChange(test, server);

  const title = (
    <>
      {name} <Tag>{url ? "HTTP" : "stdio"}</Tag>
    </>
  );
  const about = (
    <>
      {description && <div>{description}</div>}
      <code>{[url, image, ...command].filter(Boolean).join(" ")}</code>
    </>
  );
  const testResult = test.data ? (
    <ToolList tools={test.data.tools} />
  ) : (
    test.error && <FailureNotice error={test.error} />
  );

  return (
    <CardRow emblem={url ? IconWorld : IconTerminal2} title={title} about={about} below={testResult}>
      <ConnectionControls
        name={name}
        isTesting={test.isPending}
        onTest={() => test.mutate()}
        editForm={<ServerForm editing={server} />}
        deleteForm={<DeleteForm name={name} />}
      />
    </CardRow>
  );
}

function DeleteForm({ name }: { name: string }) {
  return (
    <DeletionForm kind="mcp-servers" name={name} mutation={useDeleteMcpServer(name)}>
      Its headers or variables are forgotten. Agents that list it cannot run until it is added again.
    </DeletionForm>
  );
}
