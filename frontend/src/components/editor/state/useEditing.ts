import { useCallbackRef } from "@mantine/hooks";
import { useEffect, useMemo, useState, useSyncExternalStore } from "react";
import { sourceOf } from "@/api/bundles";
import { useAnalysis, useLanguageServer } from "@/api/editor";
import type { Collection, Definition } from "@/api/types";
import { useWorkspace } from "@/workspace";
import {
  type Draft,
  noteAwaitingEdits,
  readDraft,
  templateDraftName,
  useDraft,
  useDraftKey,
  writeDraft,
} from "./drafts";
import { EditQueue } from "./EditQueue";
import { UndoHistory } from "./UndoHistory";

/** What is edited: the current version of a flow or an agent, or a template for a new one. */
export type Subject = { collection: Collection } & (
  | { saved: Definition; template?: undefined }
  | { saved?: undefined; template: { name: string; source: string } }
);

export type Editing = ReturnType<typeof useEditing>;

/** The text being edited, which is the person's draft if there is one, what is known of it, and the ways to change it. */
export function useEditing({ collection, saved, template }: Subject) {
  const readOnlyReason = useWorkspace().needsEditor(`change ${collection}`);
  const server = useLanguageServer(collection);
  const draftKey = useDraftKey(collection);
  const key = draftKey(saved ? saved.metadata.name : templateDraftName(template.name));

  const savedSource = useMemo(() => saved && sourceOf(saved), [saved]);
  const original = { source: savedSource ?? template?.source ?? "", baseVersion: saved?.version ?? 0 };
  const stored = useDraft(key);
  const { source, baseVersion } = (!readOnlyReason && stored) || original;
  const changed = source !== original.source;
  const { data: analysis, error: analysisError, refetch: analyzeAgain } = useAnalysis(collection, source);

  useEffect(() => {
    if (stored?.source === original.source) writeDraft(key, null);
  }, [key, stored, original.source]);

  // What was last rendered may be a key or an answer behind.
  const newest = useCallbackRef(() => readDraft(key) ?? original);
  const [history] = useState(() => new UndoHistory());
  const replace = useCallbackRef((draft: Draft, burst?: string) => {
    const present = newest();
    if (draft.source === present.source && draft.baseVersion === present.baseVersion) return;
    history.record(present, burst);
    writeDraft(key, draft);
  });
  const write = useCallbackRef((next: string, burst?: string) => replace({ ...newest(), source: next }, burst));
  const [queue] = useState(() => {
    const made = new EditQueue({ read: () => newest().source, write, edit: server.edit });
    // The queue's edits go on waiting after the editor is closed.
    made.subscribe(() => noteAwaitingEdits(made, made.getState().isCutOff));
    return made;
  });
  const queued = useSyncExternalStore(queue.subscribe, queue.getState);

  async function travel(way: "undo" | "redo") {
    if (queue.getState().isCutOff) return;
    await queue.settled();
    if (!readOnlyReason) writeDraft(key, history[way](newest()));
  }

  return {
    collection,
    saved,
    original: original.source,
    source,
    baseVersion,
    changed,
    readOnlyReason,
    analysis,
    analysisError,
    analyzeAgain,
    server,
    queue,
    ...queued,
    /** Whether there is anything to lose, in the text or on its way there. */
    hasDraft: changed || queued.isCutOff,
    /** The name that saving would add, if it is not the one that was opened. */
    newName: (changed || !saved) && analysis?.name !== saved?.metadata.name ? analysis?.name : null,
    /** Whether someone saved a version after the draft was begun. */
    outdated: changed && baseVersion < original.baseVersion,
    canUndo: history.canUndo,
    canRedo: history.canRedo,
    undo: () => travel("undo"),
    redo: () => travel("redo"),
    newest,
    write,
    /** Takes a text that accounts for the current version. */
    rebase: (merged: string) => replace({ ...original, source: merged }),
    /** Puts another text in the draft's place. */
    overwrite(next: string) {
      queue.clear();
      write(next);
    },
    discard() {
      queue.clear();
      replace(original);
    },
    /** Text typed while the save was under way stays a draft, now of the version that it made. */
    noteSaved({ metadata, version }: Definition, sent: Draft) {
      history.rebase(sent.baseVersion, version);
      const home = draftKey(metadata.name);
      // Saving what is there already succeeds under any name, and that name may have a draft of its own.
      if (home !== key && readDraft(home)) return;
      writeDraft(home, { source: readDraft(key)?.source ?? source, baseVersion: version });
    },
    forgetDraft: () => writeDraft(key, null),
  };
}
