import type { JournalEntry } from "@/api/types";
import { type AnyState, LOOKS, requestState } from "@/components/state/looks";

const VERBS: Record<AnyState, string> = {
  Pending: "became pending",
  Running: "began to run",
  Waiting: "began to wait",
  Succeeded: "succeeded",
  Failed: "failed",
  Skipped: "was skipped",
  Cancelled: "was cancelled",
  Approved: "was approved",
  Denied: "was denied",
  ChangesRequested: "was sent back for changes",
  Expired: "expired",
};

const isState = (state: string): state is AnyState => state in LOOKS;

/** A recorded change in words, and the state that it led to. An event leads to none by itself. */
export function describeEntry({ type, state, attempt }: JournalEntry): { state?: AnyState; words: string } {
  if (!isState(state)) return { words: "An event came" };
  if (type === "approval" && state === "Pending") return { state: requestState(state), words: "The request is open" };
  if (type === "attempt" && state === "Pending") return { state, words: `Attempt ${attempt} was queued` };

  if (type === "item") return { state, words: `An item ${VERBS[state]}` };

  const subject = type === "attempt" ? `Attempt ${attempt}` : `The ${type === "approval" ? "request" : type}`;
  return { state, words: `${subject} ${VERBS[state]}` };
}
