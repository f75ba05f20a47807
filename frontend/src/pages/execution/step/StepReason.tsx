import type { Execution, GraphNode, Step } from "@/api/types";
import { Notice } from "@/components/feedback/Notice";
import { LOOKS, stepState } from "@/components/state/looks";
import { TimeLeft } from "@/components/Time";
import { RetryButton } from "../actions/RetryButton";
import { offersRetry } from "../attempts";
import { explain } from "../explain";

type Props = { execution: Execution; node: GraphNode; step: Step };

/** Why the step is in its state, with Retry where that applies. */
export function StepReason({ execution, node, step }: Props) {
  const hasRetry = offersRetry(execution, node, step);
  const reason = explain(execution, node);
  if (!reason && !hasRetry) return null;

  const aside = hasRetry ? (
    <RetryButton execution={execution} node={node} />
  ) : (
    step.due_at && <TimeLeft until={step.due_at} />
  );
  return (
    <Notice tone={step.excused ? "attention" : LOOKS[stepState(step)].tone} actions={aside}>
      {reason || (step.state === "Succeeded" ? "It succeeded, but the execution did not." : step.state)}
      {step.excused && " The step is allowed to fail, so the execution went on."}
    </Notice>
  );
}
