import { Box, Group, Text } from "@mantine/core";
import type { Definition } from "@/api/types";
import { Labels, Tag } from "@/components/content/Tag";
import { descriptionOf } from "@/lib/spec";
import { RowLink } from "./Rows";

/** The start of a flow's or an agent's row: name, version, labels and one line about it. */
export function DefinitionSummary({ of, to, tag }: { of: Definition; to: string; tag?: string }) {
  return (
    <Box flex={1} miw={0}>
      <Group gap="2px 8px">
        <RowLink to={to}>{of.metadata.name}</RowLink>
        <Text span size="xs" c="dimmed">
          v{of.version}
        </Text>
        {tag && <Tag>{tag}</Tag>}
        <Labels labels={of.metadata.labels} />
      </Group>
      <Text size="sm" c="dimmed" mt={2} truncate>
        {descriptionOf(of.spec)}
      </Text>
    </Box>
  );
}
