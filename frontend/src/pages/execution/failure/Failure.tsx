import { Button, Stack } from "@mantine/core";
import type { Execution } from "@/api/types";
import { Notice } from "@/components/feedback/Notice";
import { failedStep } from "../attempts";
import { useSelectedStep } from "../step/useSelectedStep";
import { RootCause } from "./RootCause";

/** Why an execution failed. It gives way to the failed step's panel, which says the same at length. */
export function Failure({ execution }: { execution: Execution }) {
  const { selection, select } = useSelectedStep(execution);
  const failed = failedStep(execution)?.id;
  if (execution.cause === selection?.node.id) return null;
  const open = failed && (
    <Button variant="default" onClick={() => select(failed)}>
      Open the step
    </Button>
  );
  return (
    <Stack gap={10} style={{ gridColumn: "1 / -1" }}>
      <Notice tone="danger" actions={open}>
        {execution.status.reason}
      </Notice>
      <RootCause execution={execution.metadata.name} />
    </Stack>
  );
}
