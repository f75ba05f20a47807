import { Button } from "@mantine/core";
import type { Execution } from "@/api/types";
import { Revealed } from "@/components/content/Revealed";
import { ValuesSection } from "@/components/content/Values";
import { Notice } from "@/components/feedback/Notice";
import { GivenFiles, Published } from "./ExecutionArtifacts";
import { causeOf } from "./explain";
import { useSelectedStep } from "./step/useSelectedStep";

/** What went into an execution and what came of it. */
export function ExecutionValues({ execution }: { execution: Execution }) {
  const { status, spec, outputs } = execution;
  return (
    <>
      {status.state === "Failed" && <Failure execution={execution} />}
      <Published execution={execution} />
      <ValuesSection title="Inputs" values={spec.inputs} />
      <GivenFiles execution={execution} />
      <ValuesSection title="Outputs" values={outputs} />
    </>
  );
}

/** It gives way to the failed step's panel, which says the same and has the log. */
function Failure({ execution }: { execution: Execution }) {
  const { selection, select } = useSelectedStep(execution);
  const cause = causeOf(execution);
  if (cause && selection?.node.id === cause) return null;
  const open = cause && (
    <Button variant="default" onClick={() => select(cause)}>
      Open the step
    </Button>
  );
  return (
    <Notice tone="danger" actions={open}>
      <Revealed>{execution.status.reason}</Revealed>
    </Notice>
  );
}
