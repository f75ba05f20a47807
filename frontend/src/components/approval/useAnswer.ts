import type { Approval } from "@/api/types";
import { useDraft, useDraftKey, writeDraft } from "@/components/editor/state/drafts";

/** `fields` is there once the form has been touched. */
type Typed = { comment: string; fields?: Record<string, string> };

export type Answer = ReturnType<typeof useAnswer>;

/**
 * What the person has typed and not yet sent. It is kept by step, so that it passes to a request that replaces this
 * one. An agent's call has its own, since a step can ask about several at once, and so has a request from outside.
 */
export function useAnswer({ name, execution, step, tool_call }: Approval) {
  const key = useDraftKey("answers")(tool_call || !execution ? name : `${execution}/${step}`);
  const typed = useDraft<Typed>(key);

  function change(changes: Partial<Typed>) {
    const next = { comment: "", ...typed, ...changes };
    writeDraft(key, next.comment || next.fields ? next : null);
  }
  return { typed, change, discard: () => writeDraft(key, null) };
}
