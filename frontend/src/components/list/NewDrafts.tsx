import { Box, Group, Text } from "@mantine/core";
import { useAnalysis } from "@/api/editor";
import type { Collection } from "@/api/types";
import { Tag } from "@/components/content/Tag";
import { templateDraftName, useDraft, useDraftKey } from "@/components/editor/state/drafts";
import { addressOf } from "@/components/gallery/Gallery";
import { useWorkspace } from "@/workspace";
import { Row, RowLink, Rows } from "./Rows";

/** The flows or agents that this person has begun and never saved. */
export function NewDrafts({ collection, templates }: { collection: Collection; templates: string[] }) {
  return (
    <Rows label="Unsaved drafts">
      {templates.map((template) => (
        <DraftRow key={template} collection={collection} template={template} />
      ))}
    </Rows>
  );
}

function DraftRow({ collection, template }: { collection: Collection; template: string }) {
  const { paths } = useWorkspace();
  const draft = useDraft(useDraftKey(collection)(templateDraftName(template)));
  const name = useAnalysis(collection, draft?.source ?? "").data?.name;
  const editor = collection === "flows" ? paths.newFlow : paths.newAgent;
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
