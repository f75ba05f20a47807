import type { Execution, JournalEntry } from "@/api/types";
import { type AnyState, LOOKS, requestState } from "@/components/state/looks";
import { attemptsOf } from "../attempts";

const VERBS: Record<AnyState, string> = {
  Pending: "became pending",
  Queued: "was queued",
  Running: "began to run",
  Stopping: "was told to stop",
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
export function describeEntry(
  { type, state, reason, step, attempt }: JournalEntry,
  execution: Execution,
): { state?: AnyState; words: string } {
  if (!isState(state)) return { words: "An event came" };
  if (type === "approval" && state === "Pending") return { state: requestState(state), words: "The request is open" };
  if (type === "attempt" && state === "Succeeded" && hasSentBack(execution, step, attempt)) {
    return { state: "ChangesRequested", words: `Attempt ${attempt} sent the work back` };
  }
  if (type === "attempt" && state === "Pending") return { state, words: `Attempt ${attempt} was queued` };
  if (type === "item") return { state, words: `An item ${VERBS[state]}` };
  // The step was running already, and only its reason is new.
  if (type !== "attempt" && state === "Running" && reason) return { state, words: `The ${type} goes on` };

  const subject = type === "attempt" ? `Attempt ${attempt}` : `The ${type === "approval" ? "request" : type}`;
  return { state, words: `${subject} ${VERBS[state]}` };
}

function hasSentBack(execution: Execution, step: string | null, n: number | null): boolean {
  return attemptsOf(execution, step ?? "").some((attempt) => attempt.n === n && attempt.sent_back);
}
