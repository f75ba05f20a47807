import { Button, Group, Text } from "@mantine/core";
import { useDisclosure, useHotkeys } from "@mantine/hooks";
import { Notice } from "@/components/feedback/Notice";
import { GuardedButton } from "@/components/GuardedButton";
import { TimeAgo } from "@/components/Time";
import { useWorkspace } from "@/workspace";
import { AnalysisStatus } from "../AnalysisStatus";
import classes from "../editor.module.css";
import { LossDialog } from "../LossDialog";
import type { Editing } from "../state/useEditing";
import { VouchButton } from "../versions/VouchButton";
import { SaveDialog } from "./SaveDialog";

export function SaveBar({ editing, pathOf }: { editing: Editing; pathOf: (name: string) => string }) {
  const { saved, changed, hasDraft, waiting, outdated, newName } = editing;
  const [reviewing, { open, close }] = useDisclosure();
  const [discarding, question] = useDisclosure();
  const isAdmin = useWorkspace().role === "admin";
  const blocked = editing.readOnlyReason ?? (saved && !changed && waiting.length === 0 ? "Nothing has changed." : null);

  function onShortcut({ target }: KeyboardEvent) {
    // Some fields, such as names, hand over what was typed only when they are left.
    if (target instanceof HTMLInputElement) {
      target.blur();
      target.focus();
    }
    if (!blocked || editing.queue.getState().waiting.length > 0) open();
  }
  useHotkeys([["mod+S", onShortcut]], [], true);

  return (
    <>
      {saved && outdated && !newName && (
        <Notice
          banner
          tone="attention"
          actions={
            <Button variant="default" onClick={open}>
              Compare and merge
            </Button>
          }
        >
          {saved.saved_by} saved version {saved.version} <TimeAgo at={saved.saved_at} />, after this draft was begun.
        </Notice>
      )}
      <footer className={classes.footer}>
        <AnalysisStatus analysis={editing.analysis} error={editing.analysisError} />
        <Group gap={8} ml="auto">
          <Text size="xs" c="dimmed" mr={4} visibleFrom="sm">
            {changed && "Draft kept in this browser"}
            {!changed && saved && (
              <>
                Version {saved.version} saved by {saved.saved_by} <TimeAgo at={saved.saved_at} />
              </>
            )}
          </Text>
          {isAdmin && saved && !saved.vouched && !hasDraft && (
            <VouchButton collection={editing.collection} name={saved.metadata.name} version={saved.version} />
          )}
          {hasDraft && (
            <Button variant="default" onClick={question.open}>
              Discard
            </Button>
          )}
          <GuardedButton blocked={blocked} onClick={open}>
            Save
          </GuardedButton>
        </Group>
      </footer>
      <SaveDialog opened={reviewing} onClose={close} editing={editing} pathOf={pathOf} />
      <LossDialog
        title="Discard your draft?"
        action="Discard the draft"
        opened={discarding}
        onClose={question.close}
        onConfirm={editing.discard}
      >
        {saved ? `The text goes back to version ${saved.version}.` : "It has never been saved, so no copy is left."}
      </LossDialog>
    </>
  );
}
