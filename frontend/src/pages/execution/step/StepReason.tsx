import { IconRefresh } from "@tabler/icons-react";
import { useRetryStep } from "@/api/executions";
import type { Execution, GraphNode, Step } from "@/api/types";
import { FailureNotice, Notice } from "@/components/feedback/Notice";
import { GuardedButton } from "@/components/GuardedButton";
import { hasEnded, LOOKS } from "@/components/state/looks";
import { TimeLeft } from "@/components/Time";
import { useWorkspace } from "@/workspace";

type Props = { execution: Execution; node: GraphNode; step: Step };

/** Why the step is in its state, with Retry if it is broken. */
export function StepReason({ execution, node, step }: Props) {
  const { needsEditor } = useWorkspace();
  const retry = useRetryStep(execution.metadata.name, node.id);
  const broken = step.state === "Failed" || step.state === "Cancelled";
  const reason = step.reason || (step.state === "Pending" ? whyPending(execution, node) : "");
  if (!reason && !broken && !step.due_at) return null;

  const retryButton = broken && (
    <GuardedButton
      variant="default"
      leftSection={<IconRefresh size={14} aria-hidden />}
      blocked={needsEditor("retry steps") ?? whyNoRetry(execution)}
      loading={retry.isPending}
      onClick={() => retry.mutate()}
    >
      Retry
    </GuardedButton>
  );

  return (
    <>
      <Notice tone={LOOKS[step.state].tone} actions={retryButton || (step.due_at && <TimeLeft until={step.due_at} />)}>
        {reason || step.state}
      </Notice>
      <FailureNotice error={retry.error} />
    </>
  );
}

function whyPending({ steps }: Execution, node: GraphNode): string {
  const open = node.needs.filter((need) => !hasEnded(steps[need]?.state ?? "Pending"));
  return open.length > 0 ? `Starts after ${open.join(", ")}.` : "About to start.";
}

function whyNoRetry({ spec, status }: Execution): string | null {
  if (spec.parent) return `This is a child execution. Retry the step of ${spec.parent} that started it.`;
  return status.state === "Failed" ? null : "Only the steps of a failed execution can be retried.";
}
