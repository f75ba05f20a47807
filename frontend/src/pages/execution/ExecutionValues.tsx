import type { Execution } from "@/api/types";
import { ValuesSection } from "@/components/content/Values";
import { Notice } from "@/components/feedback/Notice";
import { GivenFiles, Published } from "./ExecutionArtifacts";

/** What went into an execution and what came of it. */
export function ExecutionValues({ execution }: { execution: Execution }) {
  const { status, spec, outputs } = execution;
  return (
    <>
      {status.state === "Failed" && <Notice tone="danger">{status.reason}</Notice>}
      <Published execution={execution} />
      <ValuesSection title="Inputs" values={spec.inputs} />
      <GivenFiles execution={execution} />
      <ValuesSection title="Outputs" values={outputs} />
    </>
  );
}
