import type { Approval, Vote } from "@/api/types";

/** The approvals that count towards the quorum. */
export function standingApprovals({ votes }: Approval): Vote[] {
  return votes.filter(({ decision, lapsed }) => decision === "approve" && !lapsed);
}

/** The votes that closed a request: all who approved it, or the one who stopped it. None if it ran out. */
export function decidingVotes(approval: Approval): Vote[] {
  if (approval.state === "Approved") return standingApprovals(approval);
  return approval.votes.filter(({ decision }) => decision !== "approve");
}
