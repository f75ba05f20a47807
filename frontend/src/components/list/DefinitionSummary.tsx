import { Box, Group, Text } from "@mantine/core";
import { IconArchive } from "@tabler/icons-react";
import type { ReactNode } from "react";
import { sourceOf } from "@/api/bundles";
import type { Collection, Definition } from "@/api/types";
import { Labels, Mark, Tag } from "@/components/content/Tag";
import { useDraft, useDraftKey } from "@/components/editor/state/drafts";
import { descriptionOf } from "@/lib/spec";
import { RowLink } from "./Rows";

type Props = { collection: Collection; of: Definition; to: string; tag?: string; children?: ReactNode };

/** The start of a flow's or an agent's row: name, version, labels and one line about it. */
export function DefinitionSummary({ collection, of, to, tag, children }: Props) {
  const draft = useDraft(useDraftKey(collection)(of.metadata.name));
  return (
    <Box flex={1} miw={0}>
      <Group gap="2px 8px">
        <RowLink to={to}>{of.metadata.name}</RowLink>
        <Text span size="xs" c="dimmed">
          v{of.version}
        </Text>
        {draft && draft.source !== sourceOf(of) && <Tag>Unsaved draft</Tag>}
        {of.archived_at && <Mark icon={IconArchive}>Archived</Mark>}
        {children}
        {tag && <Tag>{tag}</Tag>}
        <Labels labels={of.metadata.labels} />
      </Group>
      <Text size="sm" c="dimmed" mt={2} truncate>
        {descriptionOf(of.spec)}
      </Text>
    </Box>
  );
}
