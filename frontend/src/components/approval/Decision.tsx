import { Stack } from "@mantine/core";
import { useDecide } from "@/api/approvals";
import type { Approval } from "@/api/types";
import { FailureNotice } from "@/components/feedback/Notice";
import { DecisionForm } from "./DecisionForm";
import { NextRequest } from "./NextRequest";
import { Outcome } from "./Outcome";

/** The buttons of an open request, or the outcome of a closed one. A refusal stays in view across the change. */
export function Decision({ approval }: { approval: Approval }) {
  const decide = useDecide(approval);
  return (
    <Stack gap={10}>
      <FailureNotice error={decide.error} />
      {approval.state === "Pending" ? (
        <DecisionForm approval={approval} decide={decide} />
      ) : (
        <>
          <NextRequest approval={approval} />
          <Outcome approval={approval} />
        </>
      )}
    </Stack>
  );
}
