import type { Attempt, Execution, GraphNode, Step } from "@/api/types";
import type { AnyState } from "@/components/state/looks";
import { inRunOrder } from "@/lib/steps";

export function attemptsOf({ steps }: Execution, id: string): Attempt[] {
  return steps[id]?.attempts ?? [];
}

const isBroken = ({ state, excused }: Step) => (state === "Failed" && !excused) || state === "Cancelled";

/** A deadline that passes while only handlers remain breaks no step. They can then be retried. */
export function offersRetry({ status, steps }: Execution, node: GraphNode, step: Step): boolean {
  const isLastResort = Boolean(node.run_on) && status.state === "Failed" && !Object.values(steps).some(isBroken);
  return isBroken(step) || step.blocked || isLastResort;
}

/** A timeout has no cause, but a step may have failed before it. */
export function failedStep({ cause, graph, steps }: Execution): GraphNode | undefined {
  return graph.nodes.find(({ id }) => (cause ? id === cause : steps[id]?.state === "Failed" && !steps[id].excused));
}

/** A retry of any broken step takes the others along, but only this one gets the feedback. */
export function stepToRetry(execution: Execution): GraphNode | undefined {
  if (execution.status.state !== "Failed") return undefined;
  const cancelled = inRunOrder(execution.graph.nodes).find(({ id }) => execution.steps[id]?.state === "Cancelled");
  return failedStep(execution) ?? cancelled;
}

export function outcomeOf({ sent_back, state }: Attempt): AnyState {
  return sent_back ? "ChangesRequested" : state;
}

/** The moments at which the work was sent back, each of which begins a round, in order. */
export function restartsOf({ steps }: Execution): number[] {
  return Object.values(steps)
    .flatMap(({ attempts }) => attempts.filter(({ sent_back }) => sent_back))
    .map(({ finished_at }) => Date.parse(finished_at ?? ""))
    .sort((a, b) => a - b);
}
