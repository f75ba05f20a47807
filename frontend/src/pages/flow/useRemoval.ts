import { useState } from "react";
import type { Edit, Removal } from "@/api/editor";
import type { EditQueue } from "@/components/editor/state/EditQueue";

export type RemovalQuestion = Removal & {
  title: string;
  verb: string;
  /** Goes ahead, with or without reconnecting; or, given null, leaves things as they are. */
  answer: (choice: { reconnect: boolean } | null) => void;
};

function isHarmless({ without_reconnecting: { breaks, lost_approvals }, with_reconnecting }: Removal): boolean {
  return breaks.length === 0 && lost_approvals.length === 0 && with_reconnecting === null;
}

/** Removes steps and needs: at once if nothing follows from it, and otherwise after a question. */
export function useRemoval(queue: EditQueue) {
  const [question, setQuestion] = useState<RemovalQuestion>();

  async function attempt(verb: string, title: string, editFor: (reconnect: boolean) => Edit): Promise<boolean> {
    let effects: Removal | undefined;
    const applied = await queue.apply([editFor(false)], {
      accept({ removal }) {
        effects = removal && !isHarmless(removal) ? removal : undefined;
        return !effects;
      },
    });
    const removal = effects;
    if (!removal) return applied;

    const choice = await new Promise<{ reconnect: boolean } | null>((answer) =>
      setQuestion({ ...removal, verb, title, answer }),
    );
    setQuestion(undefined);
    return choice !== null && queue.apply([editFor(choice.reconnect)]);
  }

  return {
    question,
    removeStep: (id: string) =>
      attempt("Remove", `Remove ${id}?`, (reconnect) => ({ op: "remove_step", id, reconnect })),
    disconnect: (from: string, to: string) =>
      attempt("Disconnect", `Disconnect ${to} from ${from}?`, () => ({ op: "disconnect", from, to })),
  };
}
