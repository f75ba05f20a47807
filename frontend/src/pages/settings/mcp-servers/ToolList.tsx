import { Stack } from "@mantine/core";
import { IconTool } from "@tabler/icons-react";
import type { McpTool } from "@/api/types";
import { Revealed } from "@/components/content/Revealed";
import { Notice } from "@/components/feedback/Notice";
import { plural } from "@/lib/plural";
import { Card, CardRow } from "../parts/Card";

/** A model reads each description, so nothing in one is cut or hidden here. */
export function ToolList({ tools }: { tools: McpTool[] }) {
  return (
    <Stack gap={8}>
      <Notice tone="success">It answers, and offers {plural(tools.length, "tool")}.</Notice>
      {tools.length > 0 && (
        <Card>
          {tools.map(({ name, description }) => (
            <CardRow
              key={name}
              emblem={IconTool}
              title={
                <code>
                  <Revealed>{name}</Revealed>
                </code>
              }
              about={<Revealed>{description}</Revealed>}
            />
          ))}
        </Card>
      )}
    </Stack>
  );
}
