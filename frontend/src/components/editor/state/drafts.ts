import { useSyncExternalStore } from "react";
import type { Collection } from "@/api/types";
import { useWorkspace } from "@/workspace";

/** Unsaved text, and the version that it was made from. */
export type Draft = { source: string; baseVersion: number };

// Drafts live in the browser's storage, where they outlast a reload and all tabs share them. This mirrors it.
const known = new Map<string, unknown>();
const unstored = new Set<string>();
const awaitingEdits = new Set<unknown>();
const listeners = new Set<() => void>();

function notify() {
  for (const listener of listeners) listener();
}

window.addEventListener("storage", ({ key }) => {
  if (key) known.delete(key);
  notify();
});

// Only a draft that the storage refused, or edits that wait for the server, are lost with the tab.
window.addEventListener("beforeunload", (event) => {
  if (unstored.size + awaitingEdits.size > 0) event.preventDefault();
});

export function noteAwaitingEdits(holder: unknown, isAwaiting: boolean) {
  if (isAwaiting) awaitingEdits.add(holder);
  else awaitingEdits.delete(holder);
}

export function readDraft<Kept = Draft>(key: string): NoInfer<Kept> | null {
  if (!known.has(key)) {
    try {
      known.set(key, JSON.parse(localStorage.getItem(key) ?? "null"));
    } catch {
      known.set(key, null);
    }
  }
  return (known.get(key) ?? null) as Kept | null;
}

export function writeDraft<Kept = Draft>(key: string, draft: Kept | null) {
  known.set(key, draft);
  unstored.delete(key);
  try {
    if (draft) localStorage.setItem(key, JSON.stringify(draft));
    else localStorage.removeItem(key);
  } catch {
    if (draft) unstored.add(key);
  }
  notify();
}

function subscribe(listener: () => void) {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

/** What the draft of something new goes by. No flow or agent can have such a name. */
export function templateDraftName(template: string): string {
  return `new:${template}`;
}

/** Gives the key of this person's draft of a name. */
export function useDraftKey(collection: Collection | "answers" | "events"): (name: string) => string {
  const { username, workspace } = useWorkspace();
  return (name) => prefixOf(username) + [workspace, collection, name].join("/");
}

/** The templates of which this person has a draft: flows or agents that have never been saved. */
export function useDraftedTemplates(collection: Collection): string[] {
  const { username } = useWorkspace();
  const prefix = useDraftKey(collection)(templateDraftName(""));
  const keys = useSyncExternalStore(subscribe, () => draftKeysOf(username).sort().join("\n")).split("\n");
  return keys.filter((key) => key.startsWith(prefix)).map((key) => key.slice(prefix.length));
}

/** The keys of all of a person's drafts in this browser. */
export function draftKeysOf(username: string): string[] {
  const keys = new Set(unstored);
  try {
    for (const key of Object.keys(localStorage)) keys.add(key);
  } catch {
    // A storage that cannot be read holds no drafts.
  }
  return [...keys].filter((key) => key.startsWith(prefixOf(username)));
}

function prefixOf(username: string): string {
  return `sayso.draft/${username}/`;
}

export function useDraft<Kept = Draft>(key: string): NoInfer<Kept> | null {
  return useSyncExternalStore(subscribe, () => readDraft<Kept>(key));
}
