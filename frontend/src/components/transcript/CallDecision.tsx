import { useState } from "react";
import { useApproval } from "@/api/approvals";
import { Decision } from "@/components/approval/Decision";
import { Loaded } from "@/components/feedback/Loaded";

function reveal(buttons: HTMLElement | null) {
  buttons?.closest("details")?.scrollIntoView({ block: "nearest" });
}

/** The buttons of a call. The first of a pause comes into view; the next stays put, so as not to catch a click. */
export function CallDecision({ request, isNext }: { request: string; isNext: boolean }) {
  const [isFirst] = useState(isNext);
  return (
    <Loaded query={useApproval(request)}>
      {(approval) => (
        <div ref={isFirst ? reveal : undefined}>
          <Decision approval={approval} />
        </div>
      )}
    </Loaded>
  );
}
