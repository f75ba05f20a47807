import { Button, Flex, Group, Modal } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import type { Definition } from "@/api/types";
import { Notice } from "@/components/feedback/Notice";
import { TimeAgo } from "@/components/Time";
import { CodeEditor } from "./CodeEditor";

export function ConflictNotice({ theirs, onSaveOver }: { theirs: Definition; onSaveOver: () => void }) {
  const [reading, { open, close }] = useDisclosure();
  const actions = (
    <Group gap={8}>
      <Button variant="default" onClick={open}>
        Read version {theirs.version}
      </Button>
      <Button variant="default" onClick={onSaveOver}>
        Save mine as version {theirs.version + 1}
      </Button>
    </Group>
  );

  return (
    <>
      <Notice tone="attention" banner actions={actions}>
        {theirs.saved_by} saved version {theirs.version} <TimeAgo at={theirs.saved_at} />, after you began editing. Your
        text is not saved and lacks those changes. If you save it, version {theirs.version} stays on record.
      </Notice>
      <Modal opened={reading} onClose={close} title={`Version ${theirs.version}`} size="xl">
        <Flex h="65dvh">
          <CodeEditor label={`Version ${theirs.version}`} source={theirs.source} />
        </Flex>
      </Modal>
    </>
  );
}
