import { useEffect } from "react";
import { useNavigate } from "react-router";
import { useSaveDefinition } from "@/api/definitions";
import type { Collection, Definition } from "@/api/types";
import { useWorkspace } from "@/workspace";
import { readDraft, useDraft, useDraftKey, writeDraft } from "./drafts";

/** What is edited: the current version of a flow or an agent, or a template for a new one. */
export type Subject = { collection: Collection } & (
  | { saved: Definition; template?: undefined }
  | { saved?: undefined; template: { name: string; source: string } }
);

export type Editing = ReturnType<typeof useEditing>;

/** The text being edited, which is the person's draft if there is one, and the ways to change, drop and save it. */
export function useEditing({ collection, saved, template }: Subject) {
  const { paths, needsEditor } = useWorkspace();
  const navigate = useNavigate();
  const saving = useSaveDefinition(collection);

  const name = saved?.metadata.name;
  const original = saved ? saved.source : template.source;
  const currentVersion = saved?.version ?? 0;
  const readOnlyReason = needsEditor(`change ${collection}`);

  const draftKey = useDraftKey(collection);
  const key = draftKey(name ?? `new:${template?.name}`);
  const stored = useDraft(key);
  const draft = readOnlyReason ? null : stored;
  const source = draft?.source ?? original;
  const baseVersion = draft?.baseVersion ?? currentVersion;
  const changed = source !== original;

  useEffect(() => {
    if (draft && !changed) writeDraft(key, null);
  }, [key, draft, changed]);

  /** Text typed while the request was under way stays a draft, now of the version that the request made. */
  async function carryOn(result: Definition) {
    const draftOfResult = { source: readDraft(key)?.source ?? source, baseVersion: result.version };
    writeDraft(draftKey(result.metadata.name), draftOfResult);
    if (result.metadata.name !== name) {
      await navigate(paths.source(collection, result.metadata.name), { replace: !saved });
      writeDraft(key, null);
    }
  }

  return {
    source,
    changed,
    readOnlyReason,
    /** Whether someone saved a version after the draft was begun. */
    outdated: changed && baseVersion < currentVersion,
    saving,
    edit(next: string) {
      if (saving.isError) saving.reset();
      writeDraft(key, { source: next, baseVersion });
    },
    discard() {
      saving.reset();
      writeDraft(key, null);
    },
    save(over = baseVersion) {
      saving.mutate({ source, name, baseVersion: over }, { onSuccess: carryOn });
    },
  };
}
