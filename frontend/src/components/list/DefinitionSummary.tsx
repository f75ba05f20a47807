import { Box, Group, Text } from "@mantine/core";
import type { Definition } from "@/api/types";
import { Labels } from "@/components/content/Tag";
import { RowLink } from "./Rows";

/** The start of a flow's or an agent's row: name, version, labels and one line about it. */
export function DefinitionSummary({ of, to, about }: { of: Definition; to: string; about: string }) {
  return (
    <Box flex={1} miw={0}>
      <Group gap="2px 8px">
        <RowLink to={to}>{of.metadata.name}</RowLink>
        <Text span size="xs" c="dimmed">
          v{of.version}
        </Text>
        <Labels labels={of.metadata.labels} />
      </Group>
      <Text size="sm" c="dimmed" mt={2} truncate>
        {about}
      </Text>
    </Box>
  );
}
