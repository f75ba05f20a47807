import type { Execution } from "@/api/types";
import { ValuesSection } from "@/components/content/Values";
import { Notice } from "@/components/feedback/Notice";

/** What went into an execution and what came of it. */
export function ExecutionValues({ execution: { status, spec, outputs } }: { execution: Execution }) {
  return (
    <>
      {status.state === "Failed" && <Notice tone="danger">{status.reason}</Notice>}
      <ValuesSection title="Inputs" values={spec.inputs} />
      <ValuesSection title="Outputs" values={outputs} />
    </>
  );
}
