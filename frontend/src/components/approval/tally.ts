import type { Approval, Vote } from "@/api/types";
import { labelOf } from "@/components/state/looks";
import { listOf } from "@/lib/lists";

/** The approvals that count towards the quorum. */
export function standingApprovals({ votes }: Approval): Vote[] {
  return votes.filter(({ decision, lapsed }) => decision === "approve" && !lapsed);
}

/** The votes that closed a request: all who approved it, or the one who stopped it. None if it ran out. */
function decidingVotes(approval: Approval): Vote[] {
  if (approval.state === "Approved") return standingApprovals(approval);
  return approval.votes.filter(({ decision }) => decision !== "approve");
}

/** How a request closed, naming up to `most` of those who closed it. */
export function outcomeOf(approval: Approval, most: number): string {
  const deciders = decidingVotes(approval).map(({ by, on_behalf_of }) =>
    on_behalf_of ? `${by} for ${on_behalf_of}` : by,
  );
  return `${labelOf(approval.state)} ${deciders.length > 0 ? `by ${listOf(deciders, most)}` : "before it was decided"}`;
}
