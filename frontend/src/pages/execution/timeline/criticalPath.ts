import type { Execution } from "@/api/types";
import { inRunOrder, restartedSteps, stepsBefore } from "@/lib/steps";
import { attemptsOf } from "../attempts";
import { timeOf } from "./bars";

export type Leg = { step: string; attempt: number; from: number; to: number };

/**
 * The chain of attempts that decided how long the execution took, or has taken, from first to last.
 * It is found backwards: each attempt was held up by whichever of those that it had to wait for ended last.
 */
export function criticalPath(execution: Execution): Leg[] {
  const { nodes } = execution.graph;
  const legs = inRunOrder(nodes).flatMap((node) =>
    attemptsOf(execution, node.id).map((attempt) => ({
      step: node.id,
      attempt: attempt.n,
      from: timeOf(attempt.queued_at),
      to: timeOf(attempt.finished_at),
      isCancelled: attempt.state === "Cancelled",
      restarts: attempt.sent_back ? restartedSteps(nodes, node.restart_from)[0] : null,
    })),
  );
  // An attempt that was cancelled because another failed ends with it, but did not decide anything.
  legs.sort((a, b) => a.to - b.to || Number(b.isCancelled) - Number(a.isCancelled) || a.from - b.from);

  const path: Leg[] = [];
  let leg = legs.pop();
  while (leg) {
    const { step, attempt, from, to } = leg;
    path.unshift({ step, attempt, from, to });
    const awaited = new Set([step, ...stepsBefore(nodes, step).map(({ id }) => id)]);
    do leg = legs.pop();
    while (leg && !(leg.to <= from && awaited.has(leg.restarts ?? leg.step)));
  }
  return path;
}
