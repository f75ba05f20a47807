import type { JournalEntry } from "@/api/types";

/** The entries of one moment, without those of a step that only say what its attempt's entry says. */
export function withoutRepeats(entries: JournalEntry[]): JournalEntry[] {
  const attempts = entries.filter(({ type }) => type === "attempt");
  return entries.filter((entry) => entry.type !== "step" || !attempts.some((attempt) => repeats(entry, attempt)));
}

function repeats(step: JournalEntry, attempt: JournalEntry): boolean {
  // A step runs from the moment at which its attempt is queued.
  const state = attempt.state === "Pending" ? "Running" : attempt.state;
  return step.step === attempt.step && step.state === state && attempt.reason.includes(step.reason);
}
