import { CloseButton, Group } from "@mantine/core";
import { useHotkeys } from "@mantine/hooks";
import { IconArrowBackUp, IconArrowForwardUp, IconDownload, IconLock, IconUpload } from "@tabler/icons-react";
import type { ReactNode } from "react";
import { isBundle } from "@/api/bundles";
import { Notice } from "@/components/feedback/Notice";
import { Toolbar } from "@/components/layout/Toolbar";
import { downloadSource } from "./files";
import { IconButton } from "./IconButton";
import { SaveBar } from "./saving/SaveBar";
import type { Editing } from "./state/useEditing";
import { useImport } from "./useImport";

type Props = {
  editing: Editing;
  tabs: ReactNode;
  /** Where the editor goes on once the text is saved under a new name. */
  pathOf: (name: string) => string;
  children: ReactNode;
};

/** What surrounds every view of a text: undo, import, download and saving. */
export function EditorFrame({ editing, tabs, pathOf, children }: Props) {
  const { readOnlyReason, refusal, canUndo, canRedo } = editing;
  const importing = useImport(editing.write);
  const name = editing.analysis?.name ?? editing.saved?.metadata.name ?? "draft";

  function outsideDialogs(action: () => void) {
    return (event: KeyboardEvent) => {
      if ((event.target as Element).closest("[role=dialog], .cm-panels, [data-own-undo]")) return;
      event.preventDefault();
      action();
    };
  }
  useHotkeys(
    [
      ["mod+Z", outsideDialogs(editing.undo), { preventDefault: false }],
      ["mod+shift+Z", outsideDialogs(editing.redo), { preventDefault: false }],
      ["mod+Y", outsideDialogs(editing.redo), { preventDefault: false }],
    ],
    [],
    true,
  );

  return (
    <>
      <Toolbar>
        <Group gap={8} flex={1} miw={0} wrap="nowrap">
          {tabs}
        </Group>
        <Group gap={2}>
          <IconButton
            icon={IconArrowBackUp}
            label="Undo"
            blocked={readOnlyReason ?? (canUndo ? null : "Nothing to undo.")}
            onClick={editing.undo}
          />
          <IconButton
            icon={IconArrowForwardUp}
            label="Redo"
            blocked={readOnlyReason ?? (canRedo ? null : "Nothing to redo.")}
            onClick={editing.redo}
          />
          {isBundle(editing.source) ? (
            <IconButton
              icon={IconUpload}
              label="Import a folder"
              blocked={readOnlyReason}
              onClick={importing.openFolder}
            />
          ) : (
            <IconButton icon={IconUpload} label="Import a file" blocked={readOnlyReason} onClick={importing.open} />
          )}
          <IconButton icon={IconDownload} label="Download" onClick={() => downloadSource(name, editing.source)} />
        </Group>
      </Toolbar>
      {readOnlyReason && (
        <Notice banner icon={IconLock}>
          {readOnlyReason}
        </Notice>
      )}
      <Failure what="Not imported." error={importing.error} onDismiss={importing.dismiss} />
      <Failure what="Not changed." error={refusal} onDismiss={editing.queue.dismissRefusal} />
      {children}
      <SaveBar editing={editing} pathOf={pathOf} />
    </>
  );
}

function Failure({ what, error, onDismiss }: { what: string; error: Error | null; onDismiss: () => void }) {
  return (
    error && (
      <Notice banner tone="danger" actions={<CloseButton size="sm" aria-label="Dismiss" onClick={onDismiss} />}>
        {what} {error.message}
      </Notice>
    )
  );
}
