import type { Attempt, Execution, GraphNode, Step } from "@/api/types";
import type { AnyState } from "@/components/state/looks";
import { restartedSteps } from "@/lib/steps";

export function attemptsOf({ steps }: Execution, id: string): Attempt[] {
  return steps[id]?.attempts ?? [];
}

/** Whether it cannot go on until a person grants it another attempt. */
export function isBlocked({ state, reason }: Step): boolean {
  return state === "Waiting" && reason.startsWith("Blocked");
}

const isBroken = ({ state }: Step) => state === "Failed" || state === "Cancelled";

/** A deadline that passes while only handlers remain breaks no step. They can then be retried. */
export function offersRetry({ status, steps }: Execution, node: GraphNode, step: Step): boolean {
  const isLastResort = Boolean(node.run_on) && status.state === "Failed" && !Object.values(steps).some(isBroken);
  return isBroken(step) || isBlocked(step) || isLastResort;
}

/** What became of an attempt. One that sent the work back has succeeded, and queued its target in the same instant. */
export function outcomeOf(execution: Execution, { restart_from }: GraphNode, attempt: Attempt): AnyState {
  if (attempt.result?.status === "restart" && attempt.state === "Succeeded") return "ChangesRequested";
  const restarted = restartedSteps(execution.graph.nodes, restart_from).flatMap((id) => attemptsOf(execution, id));
  const sentBack = attempt.state === "Succeeded" && restarted.some((each) => each.queued_at === attempt.finished_at);
  return sentBack ? "ChangesRequested" : attempt.state;
}

/** The moments at which the work was sent back, each of which begins a round, in order. */
export function restartsOf(execution: Execution): number[] {
  return execution.graph.nodes
    .flatMap((node) =>
      attemptsOf(execution, node.id).filter((each) => outcomeOf(execution, node, each) === "ChangesRequested"),
    )
    .map(({ finished_at }) => Date.parse(finished_at ?? ""))
    .sort((a, b) => a - b);
}
