import { lazy, Suspense, useRef } from "react";
import { useBriefing } from "@/api/approvals";
import { useExecution } from "@/api/executions";
import type { Approval } from "@/api/types";
import { BriefingView } from "@/components/approval/briefing/BriefingView";
import { Question } from "@/components/approval/Question";
import { FilledForm, Votes } from "@/components/approval/Votes";
import { Loading } from "@/components/feedback/Loading";
import { RequestFacts } from "./RequestFacts";

// An open request does not need it, so it is left out of the first load.
const Aftermath = lazy(() => import("./Aftermath"));

/** All that there is to read about a request. */
export function Particulars({ approval }: { approval: Approval }) {
  const briefing = useBriefing(approval).data;
  const execution = useExecution(approval.execution).data;
  const consequences = useRef<HTMLDivElement>(null);
  const isOpen = approval.state === "Pending";
  return (
    <>
      <Question approval={approval} size="xl" />
      <RequestFacts approval={approval} briefing={briefing} onJump={() => consequences.current?.scrollIntoView()} />
      <Votes approval={approval} />
      <FilledForm approval={approval} />
      <Suspense fallback={<Loading />}>
        {!isOpen && briefing && !briefing.next && execution && <Aftermath execution={execution} step={approval.step} />}
      </Suspense>
      <BriefingView approval={approval} consequences={consequences} />
    </>
  );
}
