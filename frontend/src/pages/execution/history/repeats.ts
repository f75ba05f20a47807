import type { JournalEntry } from "@/api/types";

/** The entries of one moment. Where a step's only repeats its attempt's, they become one, with the fuller reason. */
export function withoutRepeats(entries: JournalEntry[]): JournalEntry[] {
  return entries
    .filter((entry) => !entries.some((attempt) => repeats(entry, attempt)))
    .map((entry) => ({ ...entry, reason: entries.find((step) => repeats(step, entry))?.reason || entry.reason }));
}

function repeats(step: JournalEntry, attempt: JournalEntry): boolean {
  if (step.type !== "step" || attempt.type !== "attempt" || step.step !== attempt.step) return false;
  // A step runs from the moment at which its attempt is queued.
  if (attempt.state === "Pending") return step.state === "Running" && !step.reason;
  return step.state === attempt.state && step.reason.includes(attempt.reason);
}
