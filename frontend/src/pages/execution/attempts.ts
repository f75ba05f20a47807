import type { Attempt, Execution, GraphNode } from "@/api/types";
import type { AnyState } from "@/components/state/looks";

export function attemptsOf({ steps }: Execution, id: string): Attempt[] {
  return steps[id]?.attempts ?? [];
}

/** What became of an attempt. One that sent the work back has succeeded, and queued its target in the same instant. */
export function outcomeOf(execution: Execution, { restart_from }: GraphNode, attempt: Attempt): AnyState {
  const restarted = restart_from ? attemptsOf(execution, restart_from) : [];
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
