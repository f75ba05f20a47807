import type { ReceiptedCall, ToolCall } from "@/api/types";
import type { AnyState } from "@/components/state/looks";

type AnyCall = ToolCall | ReceiptedCall;

const STANDINGS: Record<ToolCall["state"], { look: AnyState; words?: string }> = {
  Pending: { look: "Pending" },
  Running: { look: "Running" },
  Succeeded: { look: "Succeeded" },
  Failed: { look: "Failed", words: "Failed" },
  Interrupted: { look: "Failed", words: "Interrupted, and may have acted" },
  Invalid: { look: "Failed", words: "Not a valid call" },
  Blocked: { look: "Denied", words: "Blocked by a guardrail" },
  Denied: { look: "Denied" },
  Expired: { look: "Expired", words: "Nobody decided" },
  Cancelled: { look: "Cancelled", words: "Never made" },
};

export function isUndecided({ state, approval, approved_by, denied_by }: AnyCall): boolean {
  return state === "Pending" && approval !== null && !approved_by && !denied_by;
}

/** The state that a call looks like, and in words who decided it and what the look leaves unsaid. */
export function standingOf(call: AnyCall): { look: AnyState; words: string } {
  if (isUndecided(call)) return { look: "Waiting", words: "Waits for a decision" };
  if (call.denied_by) return { look: "Denied", words: `Denied by ${call.denied_by}` };
  const { look, words } = STANDINGS[call.state];
  return { look, words: [call.approved_by && `Approved by ${call.approved_by}`, words].filter(Boolean).join(" · ") };
}
