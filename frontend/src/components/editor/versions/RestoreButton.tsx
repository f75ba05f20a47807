import { Button, Group, Modal, Stack } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { useNavigate } from "react-router";
import { sourceOf } from "@/api/bundles";
import { useSaveDefinition } from "@/api/definitions";
import { useWeakenings } from "@/api/editor";
import type { Collection, Definition } from "@/api/types";
import { FailureNotice } from "@/components/feedback/Notice";
import { GuardedButton } from "@/components/GuardedButton";
import { Weakenings } from "@/components/guards/Weakenings";
import { useWorkspace } from "@/workspace";
import { SourceDiff } from "../SourceDiff";

type Props = { collection: Collection; current: Definition; version: number; source: string };

export function RestoreButton({ collection, current, version, source }: Props) {
  const [asking, { open, close }] = useDisclosure();
  const saving = useSaveDefinition(collection);
  const weakenings = useWeakenings(collection, source, asking ? current.version : undefined);
  const navigate = useNavigate();
  const currentSource = sourceOf(current);
  const blocked =
    useWorkspace().needsEditor("restore versions") ?? (source === currentSource ? "This is the current text." : null);

  function showNewest() {
    close();
    void navigate({ search: "" }, { replace: true });
  }

  function restore() {
    saving.mutate({ source, name: current.metadata.name, baseVersion: current.version }, { onSuccess: showNewest });
  }

  return (
    <>
      <GuardedButton variant="default" blocked={blocked} onClick={open}>
        Restore version {version}
      </GuardedButton>
      <Modal
        opened={asking}
        onClose={close}
        title={`Restore version ${version}`}
        size={860}
        transitionProps={{ exitDuration: 0 }}
      >
        <Stack gap={12}>
          <FailureNotice error={saving.error} />
          <Weakenings query={weakenings} />
          <SourceDiff
            label={`Changes to version ${current.version}`}
            before={currentSource}
            after={source}
            maxHeight="58dvh"
          />
          <Group gap={8} justify="end">
            <Button variant="default" onClick={close}>
              Cancel
            </Button>
            <GuardedButton
              data-autofocus
              blocked={weakenings.isLoading ? "Comparing its approvals…" : null}
              loading={saving.isPending}
              onClick={restore}
            >
              Save as version {current.version + 1}
            </GuardedButton>
          </Group>
        </Stack>
      </Modal>
    </>
  );
}
