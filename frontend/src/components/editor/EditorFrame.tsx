import { CloseButton, Group } from "@mantine/core";
import { useHotkeys } from "@mantine/hooks";
import {
  IconArrowBackUp,
  IconArrowForwardUp,
  IconDownload,
  IconLock,
  IconPlugConnectedX,
  IconUpload,
} from "@tabler/icons-react";
import { type ReactNode, useState } from "react";
import { isToml, withYaml } from "@/api/bundles";
import { Notice } from "@/components/feedback/Notice";
import { Toolbar } from "@/components/layout/Toolbar";
import { downloadSource } from "./files";
import { IconButton } from "./IconButton";
import { LossDialog } from "./LossDialog";
import { OriginNotice } from "./OriginNotice";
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
  const { saved, readOnlyReason, refusal, isCutOff, canUndo, canRedo } = editing;
  const [imported, setImported] = useState<string>();
  // A YAML file takes the place of the flow's text, and leaves its files.
  const take = (source: string) =>
    editing.overwrite(isToml(source) ? source : withYaml(editing.newest().source, source));
  const importing = useImport(editing.hasDraft ? setImported : take);
  const cannotTravel = readOnlyReason ?? (isCutOff ? "Wait until the server is back." : null);
  const name = editing.analysis?.name ?? saved?.metadata.name ?? "draft";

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
            blocked={cannotTravel ?? (canUndo ? null : "Nothing to undo.")}
            onClick={editing.undo}
          />
          <IconButton
            icon={IconArrowForwardUp}
            label="Redo"
            blocked={cannotTravel ?? (canRedo ? null : "Nothing to redo.")}
            onClick={editing.redo}
          />
          {isToml(editing.source) ? (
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
      {saved?.origin && !saved.archived_at && (
        <OriginNotice collection={editing.collection} saved={saved} origin={saved.origin} source={editing.source} />
      )}
      {isCutOff && (
        <Notice banner tone="attention" icon={IconPlugConnectedX}>
          Your latest changes wait for the server. Keep this tab open, and they join the draft when it is back.
        </Notice>
      )}
      <Failure what="Not imported." error={importing.error} onDismiss={importing.dismiss} />
      <Failure what="Not changed." error={refusal} onDismiss={editing.queue.dismissRefusal} />
      {children}
      <SaveBar editing={editing} pathOf={pathOf} />
      <LossDialog
        title="Replace your draft?"
        action="Replace the draft"
        opened={imported !== undefined}
        onClose={() => setImported(undefined)}
        onConfirm={() => imported !== undefined && take(imported)}
      >
        What you import takes the place of your unsaved changes.
      </LossDialog>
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
