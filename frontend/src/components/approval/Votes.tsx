import { lazy, Suspense } from "react";
import { useBriefing } from "@/api/approvals";
import type { Approval, Decision, Vote } from "@/api/types";
import { Prose } from "@/components/content/Prose";
import { ValuesSection } from "@/components/content/Values";
import { Notice } from "@/components/feedback/Notice";
import type { AnyState } from "@/components/state/looks";
import { StateIcon } from "@/components/state/StateIcon";
import { TimeAgo, TimeUntil } from "@/components/Time";
import { listOf } from "@/lib/lists";
import classes from "./approval.module.css";
import { allOf, describeApprovers } from "./approvers";
import { standingApprovals } from "./tally";

// Few requests need it, so it is left out of the first load.
const ReassignButton = lazy(() => import("./ReassignButton"));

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

/** The values that were approved. Whoever can still approve has them in the form instead. */
export function FilledForm({ approval }: { approval: Approval }) {
  const values = standingApprovals(approval)[0]?.fields ?? {};
  return !approval.can_decide && <ValuesSection title="The form, as it was filled in" values={values} />;
}

function VoteItem({ vote, isOvertaken }: { vote: Vote; isOvertaken: boolean }) {
  const { by, on_behalf_of, decision, comment, at, lapsed } = vote;
  const { state, verb } = VERDICTS[decision];
  return (
    <li data-lapsed={lapsed || undefined}>
      <StateIcon state={lapsed || isOvertaken ? "Expired" : state} decorative />
      <div>
        <strong>{by}</strong> {verb} {on_behalf_of && `for ${on_behalf_of} `}
        <TimeAgo at={at} />
        {lapsed && ". The vote has lapsed, as they stopped being an approver."}
        {!lapsed && isOvertaken && ". That was the last round, and does not count in this one."}
        <Prose>{comment}</Prose>
      </div>
    </li>
  );
}

function StillCan({ approval }: { approval: Approval }) {
  const briefing = useBriefing(approval).data;
  const [next] = approval.escalations;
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
        {approval.excluded.length > 0 && ` It excludes ${allOf(approval.excluded)}.`}
        {(approval.why_you || next) && (
          <div>
            {approval.why_you}{" "}
            {next && (
              <>
                Next, it also goes to {allOf(next.to)}, <TimeUntil at={next.at} />.
              </>
            )}
          </div>
        )}
        {briefing?.stranded && (
          <Notice
            tone="attention"
            actions={
              <Suspense>
                <ReassignButton approval={approval} />
              </Suspense>
            }
          >
            That is too few to approve it. An admin can add approvers.
          </Notice>
        )}
      </div>
    </li>
  );
}
