import { Button, Stack } from "@mantine/core";
import type { Execution } from "@/api/types";
import { Notice } from "@/components/feedback/Notice";
import { useSelectedStep } from "../step/useSelectedStep";
import { RootCause } from "./RootCause";

/** Why an execution failed. It gives way to the failed step's panel, which says the same at length. */
export function Failure({ execution }: { execution: Execution }) {
  const { selection, select } = useSelectedStep(execution);
  const { cause } = execution;
  if (cause === selection?.node.id) return null;
  const open = cause && (
    <Button variant="default" onClick={() => select(cause)}>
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
