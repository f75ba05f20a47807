import { useBriefing } from "@/api/approvals";
import type { Approval, Decision, Vote } from "@/api/types";
import { Prose } from "@/components/content/Prose";
import { Notice } from "@/components/feedback/Notice";
import type { AnyState } from "@/components/state/looks";
import { StateIcon } from "@/components/state/StateIcon";
import { TimeAgo } from "@/components/Time";
import { listOf } from "@/lib/lists";
import classes from "./approval.module.css";
import { describeApprovers } from "./approvers";
import { standingApprovals } from "./tally";

const MOST_NAMED = 8;

const VERDICTS: Record<Decision, { state: AnyState; verb: string }> = {
  approve: { state: "Approved", verb: "approved" },
  deny: { state: "Denied", verb: "denied" },
  request_changes: { state: "ChangesRequested", verb: "requested changes" },
};

/** Who has voted, and who still can. `ofEarlier` is for a request that is shown inside the one that followed it. */
export function Votes({ approval, ofEarlier = false }: { approval: Approval; ofEarlier?: boolean }) {
  return (
    <ul className={classes.votes} aria-label="Votes">
      {approval.votes.map((vote) => (
        <VoteItem key={`${vote.by} ${vote.at}`} vote={vote} isOvertaken={ofEarlier && vote.decision === "approve"} />
      ))}
      {approval.state === "Pending" && <StillCan approval={approval} />}
    </ul>
  );
}

function VoteItem({ vote: { by, decision, comment, at, lapsed }, isOvertaken }: { vote: Vote; isOvertaken: boolean }) {
  const { state, verb } = VERDICTS[decision];
  return (
    <li data-lapsed={lapsed || undefined}>
      <StateIcon state={lapsed || isOvertaken ? "Expired" : state} decorative />
      <div>
        <strong>{by}</strong> {verb} <TimeAgo at={at} />
        {lapsed && ". The vote has lapsed, as they stopped being an approver."}
        {!lapsed && isOvertaken && ". That was the last round, and does not count in this one."}
        <Prose>{comment}</Prose>
      </div>
    </li>
  );
}

function StillCan({ approval }: { approval: Approval }) {
  const briefing = useBriefing(approval).data;
  const missing = approval.quorum - standingApprovals(approval).length;
  const who = briefing && (listOf(briefing.still_can, MOST_NAMED, briefing.still_can_count) || "Nobody");
  const isAllSaid = approval.approvers.every((each) => briefing?.still_can.some((name) => each === `user:${name}`));
  return (
    <li>
      <StateIcon state="Pending" decorative />
      <div>
        {who && (
          <>
            <strong>{who}</strong> can still approve.{" "}
          </>
        )}
        {!isAllSaid && describeApprovers(approval)}
        {briefing && briefing.still_can_count < missing && (
          <Notice tone="attention">That is too few to approve it. An admin can add members, or change roles.</Notice>
        )}
      </div>
    </li>
  );
}
