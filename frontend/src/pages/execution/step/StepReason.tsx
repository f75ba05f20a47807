import type { Execution, GraphNode, Step } from "@/api/types";
import { Revealed } from "@/components/content/Revealed";
import { Notice } from "@/components/feedback/Notice";
import { LOOKS } from "@/components/state/looks";
import { TimeLeft } from "@/components/Time";
import { RetryButton } from "../actions/RetryButton";
import { isBlocked } from "../attempts";
import { explain } from "../explain";

type Props = { execution: Execution; node: GraphNode; step: Step };

/** Why the step is in its state, with Retry if it is broken or blocked. */
export function StepReason({ execution, node, step }: Props) {
  const broken = step.state === "Failed" || step.state === "Cancelled";
  const reason = explain(execution, node);
  if (!reason && !broken) return null;

  const aside =
    broken || isBlocked(step) ? (
      <RetryButton execution={execution} node={node} releases={isBlocked(step)} />
    ) : (
      step.due_at && <TimeLeft until={step.due_at} />
    );
  return (
    <Notice tone={LOOKS[step.state].tone} actions={aside}>
      <Revealed>{reason || step.state}</Revealed>
    </Notice>
  );
}
