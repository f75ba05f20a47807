import type { Attempt, Execution, GraphNode } from "@/api/types";
import type { AnyState } from "@/components/state/looks";
import { attemptsOf, outcomeOf } from "../attempts";

export const PHASES = {
  queued: "Queued",
  running: "Running",
  backoff: "Backing off",
  person: "Waiting for a person",
  event: "Waiting for an event",
  sleep: "Sleeping",
  child: "Child execution",
};

export type Phase = keyof typeof PHASES;

/** One stretch of an attempt, in milliseconds. `to` is infinite while it lasts. */
export type Bar = { attempt: number; phase: Phase; outcome: AnyState; from: number; to: number; goesOn?: boolean };

export const timeOf = (time: string | null | undefined) => (time ? Date.parse(time) : Number.POSITIVE_INFINITY);

/** How a step's time was spent, in order. */
export function barsOf(execution: Execution, node: GraphNode): Bar[] {
  const attempts = attemptsOf(execution, node.id);

  return attempts.flatMap((attempt, index) => {
    const queued = timeOf(attempt.queued_at);
    const started = timeOf(attempt.started_at);
    const finished = timeOf(attempt.finished_at);
    const outcome = outcomeOf(attempt);
    const bar = (phase: Phase, from: number, to: number) => ({ attempt: attempt.n, phase, outcome, from, to });

    const bars: Bar[] = [];
    if (started > queued) bars.push(bar("queued", queued, Math.min(started, finished)));
    for (const [phase, from, to] of stretchesOf(attempt, execution.steps[node.id]?.phase ?? "running")) {
      const goesOn = to < finished;
      bars.push({ ...bar(phase, from, to), goesOn, outcome: goesOn && outcome === "Waiting" ? "Running" : outcome });
    }

    if (attempt.backs_off) bars.push(bar("backoff", finished, timeOf(attempts[index + 1]?.queued_at)));
    return bars;
  });
}

/** An agent's run is cut by its waits for decisions on tool calls. */
function stretchesOf({ started_at, finished_at, pauses }: Attempt, phase: Phase) {
  const stretches: [phase: Phase, from: number, to: number][] = [];
  let resumed = timeOf(started_at);
  for (const { began_at, ended_at } of pauses) {
    stretches.push([phase, resumed, timeOf(began_at)], ["person", timeOf(began_at), timeOf(ended_at)]);
    resumed = timeOf(ended_at);
  }
  const endsInPause = pauses.length > 0 && resumed >= timeOf(finished_at);
  if (started_at && !endsInPause) stretches.push([phase, resumed, timeOf(finished_at)]);
  return stretches;
}
