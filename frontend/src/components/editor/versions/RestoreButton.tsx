import { Button, Group, Modal, Stack } from "@mantine/core";
import { useState } from "react";
import { useNavigate } from "react-router";
import { sourceOf } from "@/api/bundles";
import { hasStatus } from "@/api/client";
import { useSaveDefinition } from "@/api/definitions";
import { useWeakenings } from "@/api/editor";
import type { Collection, Definition } from "@/api/types";
import { FailureNotice, Notice } from "@/components/feedback/Notice";
import { GuardedButton } from "@/components/GuardedButton";
import { Weakenings } from "@/components/guards/Weakenings";
import { useWorkspace } from "@/workspace";
import { SourceDiff } from "../SourceDiff";

type Props = { collection: Collection; current: Definition; version: number; source: string };

export function RestoreButton({ collection, current, version, source }: Props) {
  // The version that the dialog compares with. Only that one may be replaced, whatever is saved meanwhile.
  const [reviewed, setReviewed] = useState<Definition>();
  const base = reviewed ?? current;
  const isOvertaken = base.version !== current.version;
  const saving = useSaveDefinition(collection);
  const weakenings = useWeakenings(collection, source, reviewed?.version, current.metadata.name);
  const navigate = useNavigate();
  const blocked =
    useWorkspace().needsEditor("restore versions") ??
    (source === sourceOf(current) ? "This is the current text." : null);

  const close = () => setReviewed(undefined);

  function open() {
    saving.reset();
    setReviewed(current);
  }

  function showNewest() {
    close();
    void navigate({ search: "" }, { replace: true });
  }

  function restore() {
    saving.mutate(
      { source, name: current.metadata.name, baseVersion: base.version, ifRenamed: "keep name" },
      { onSuccess: showNewest },
    );
  }

  return (
    <>
      <GuardedButton variant="default" blocked={blocked} onClick={open}>
        Restore version {version}
      </GuardedButton>
      <Modal
        opened={reviewed !== undefined}
        onClose={close}
        title={`Restore version ${version}`}
        size={860}
        transitionProps={{ exitDuration: 0 }}
      >
        <Stack gap={12}>
          {isOvertaken && !saving.isPending && (
            <Notice
              tone="attention"
              actions={
                <Button variant="default" onClick={open}>
                  Compare with version {current.version}
                </Button>
              }
            >
              {current.saved_by} saved version {current.version} meanwhile. Restoring would undo that too.
            </Notice>
          )}
          <FailureNotice error={isOvertaken && hasStatus(saving.error, 409) ? null : saving.error} />
          <Weakenings query={weakenings} />
          <SourceDiff
            label={`Changes to version ${base.version}`}
            before={sourceOf(base)}
            after={source}
            maxHeight="58dvh"
          />
          <Group gap={8} justify="end">
            <Button variant="default" onClick={close}>
              Cancel
            </Button>
            <GuardedButton
              data-autofocus
              blocked={
                isOvertaken
                  ? `Compare with version ${current.version} first.`
                  : weakenings.isLoading
                    ? "Comparing its approvals…"
                    : null
              }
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
