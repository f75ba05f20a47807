import type { Attempt, Execution, GraphNode, Step } from "@/api/types";
import type { AnyState } from "@/components/state/looks";

export function attemptsOf({ steps }: Execution, id: string): Attempt[] {
  return steps[id]?.attempts ?? [];
}

const isBroken = ({ state }: Step) => state === "Failed" || state === "Cancelled";

/** A deadline that passes while only handlers remain breaks no step. They can then be retried. */
export function offersRetry({ status, steps }: Execution, node: GraphNode, step: Step): boolean {
  const isLastResort = Boolean(node.run_on) && status.state === "Failed" && !Object.values(steps).some(isBroken);
  return isBroken(step) || step.blocked || isLastResort;
}

/** A retry of any broken step takes all the others along. After a timeout, none of them is the cause. */
export function stepToRetry({ status, cause, graph, steps }: Execution): GraphNode | undefined {
  if (status.state !== "Failed") return undefined;
  return graph.nodes.find(({ id }) => (cause ? id === cause : steps[id] && isBroken(steps[id])));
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
