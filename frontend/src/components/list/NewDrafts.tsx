import { Box, Group, Text } from "@mantine/core";
import { useAnalysis } from "@/api/editor";
import type { Collection } from "@/api/types";
import { Tag } from "@/components/content/Tag";
import { templateDraftName, useDraft, useDraftKey } from "@/components/editor/state/drafts";
import { addressOf } from "@/components/gallery/Gallery";
import { useWorkspace } from "@/workspace";
import { Row, RowLink, Rows } from "./Rows";

type Props = { collection: Collection; search: string };

/** The flows or agents that this person has begun and never saved. */
export function NewDrafts({ templates, ...props }: Props & { templates: string[] }) {
  return (
    <Rows label="Unsaved drafts">
      {templates.map((template) => (
        <DraftRow key={template} template={template} {...props} />
      ))}
    </Rows>
  );
}

function DraftRow({ collection, search, template }: Props & { template: string }) {
  const { paths } = useWorkspace();
  const draft = useDraft(useDraftKey(collection)(templateDraftName(template)));
  const name = useAnalysis(collection, draft?.source ?? "").data?.name;
  const editor = collection === "flows" ? paths.newFlow : paths.newAgent;
  if (!(name ?? "").toLowerCase().includes(search.trim().toLowerCase())) return null;
  return (
    <Row>
      <Box flex={1} miw={0}>
        <Group gap="2px 8px">
          <RowLink to={editor + addressOf({ name: template })}>{name || "Untitled"}</RowLink>
          <Tag>Unsaved draft</Tag>
        </Group>
        <Text size="sm" c="dimmed" mt={2} truncate>
          Never saved, and kept only in this browser.
        </Text>
      </Box>
    </Row>
  );
}
