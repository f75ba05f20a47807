import type { Execution } from "@/api/types";
import { ValuesSection } from "@/components/content/Values";
import { GivenFiles, Published } from "./ExecutionArtifacts";
import { Failure } from "./failure/Failure";

/** What went into an execution and what came of it. */
export function ExecutionValues({ execution }: { execution: Execution }) {
  const { status, spec, outputs } = execution;
  return (
    <>
      {status.state === "Failed" && <Failure execution={execution} />}
      <Published execution={execution} />
      <ValuesSection title="Inputs" values={spec.inputs} />
      <ValuesSection title="Variables" values={spec.vars} />
      <GivenFiles execution={execution} />
      <ValuesSection title="Outputs" values={outputs} />
    </>
  );
}
