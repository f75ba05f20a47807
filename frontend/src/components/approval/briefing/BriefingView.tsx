import { lazy, type Ref, Suspense } from "react";
import { useBriefing } from "@/api/approvals";
import { useExecution } from "@/api/executions";
import type { Approval } from "@/api/types";
import { ValuesSection } from "@/components/content/Values";
import { Loaded } from "@/components/feedback/Loaded";
import { Loading } from "@/components/feedback/Loading";
import { Notice } from "@/components/feedback/Notice";
import { Consequences } from "../consequences/Consequences";
import { Attachments } from "./Attachments";
import { Evidence } from "./Evidence";

// A first request does not need it, so it is left out of the first load.
const SinceLastRound = lazy(() => import("./SinceLastRound"));

/** What there is to decide a step's request by: its files, what came before, and what runs if it is approved. */
export function BriefingView({ approval, consequences }: { approval: Approval; consequences?: Ref<HTMLDivElement> }) {
  const briefing = useBriefing(approval);
  const execution = useExecution(approval.execution);
  return (
    <Loaded query={briefing}>
      {(briefing) => (
        <Loaded query={execution}>
          {(execution) => (
            <>
              <Suspense fallback={<Loading />}>
                {briefing.previous && (
                  <SinceLastRound approval={approval} previous={briefing.previous} changes={briefing.changes} />
                )}
              </Suspense>
              <Attachments approval={approval} />
              {briefing.masked && (
                <Notice tone="attention">A secret is shown as *** in the values below. Steps get the real text.</Notice>
              )}
              <ValuesSection title="Inputs" values={briefing.inputs} />
              <Evidence execution={execution} step={approval.step} evidence={briefing.evidence} />
              {approval.state === "Pending" && (
                <div ref={consequences} style={{ scrollMarginTop: 16 }}>
                  <Consequences briefing={briefing} blocked={approval.blocked} />
                </div>
              )}
            </>
          )}
        </Loaded>
      )}
    </Loaded>
  );
}
