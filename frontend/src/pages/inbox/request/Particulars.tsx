import { lazy, Suspense, useRef } from "react";
import { useBriefing } from "@/api/approvals";
import { useExecution } from "@/api/executions";
import type { Approval } from "@/api/types";
import { Question } from "@/components/approval/Question";
import { standingApprovals } from "@/components/approval/tally";
import { Votes } from "@/components/approval/Votes";
import { ValuesSection } from "@/components/content/Values";
import { Loaded } from "@/components/feedback/Loaded";
import { Loading } from "@/components/feedback/Loading";
import { Notice } from "@/components/feedback/Notice";
import { Consequences } from "../consequences/Consequences";
import { Attachments } from "./Attachments";
import { Evidence } from "./Evidence";
import { RequestFacts } from "./RequestFacts";

// A first request that is still open needs neither, so they are left out of the first load.
const Aftermath = lazy(() => import("./Aftermath"));
const SinceLastRound = lazy(() => import("./SinceLastRound"));

/** All that there is to read about a request. */
export function Particulars({ approval }: { approval: Approval }) {
  const briefing = useBriefing(approval);
  const execution = useExecution(approval.execution);
  const consequences = useRef<HTMLDivElement>(null);
  const isOpen = approval.state === "Pending";
  return (
    <>
      <Question approval={approval} size="xl" />
      <RequestFacts
        approval={approval}
        briefing={briefing.data}
        onJump={() => consequences.current?.scrollIntoView()}
      />
      <Votes approval={approval} />
      {/* Whoever can still approve has these in the form. */}
      {!approval.can_decide && (
        <ValuesSection title="The form, as it was filled in" values={standingApprovals(approval)[0]?.fields ?? {}} />
      )}
      <Loaded query={briefing}>
        {(briefing) => (
          <Loaded query={execution}>
            {(execution) => (
              <>
                <Suspense fallback={<Loading />}>
                  {!isOpen && !briefing.next && <Aftermath execution={execution} step={approval.step} />}
                  {briefing.previous && (
                    <SinceLastRound approval={approval} previous={briefing.previous} changes={briefing.changes} />
                  )}
                </Suspense>
                <Attachments approval={approval} />
                {briefing.masked && (
                  <Notice tone="attention">
                    A secret is shown as *** in the values below. Steps get the real text.
                  </Notice>
                )}
                <ValuesSection title="Inputs" values={briefing.inputs} />
                <Evidence execution={execution} step={approval.step} evidence={briefing.evidence} />
                {isOpen && (
                  <div ref={consequences} style={{ scrollMarginTop: 16 }}>
                    <Consequences briefing={briefing} blocked={approval.blocked} />
                  </div>
                )}
              </>
            )}
          </Loaded>
        )}
      </Loaded>
    </>
  );
}
