import type { Attempt, Execution, GraphNode, State, Step } from "@/api/types";

type StepSketch = Partial<Omit<GraphNode, "retry">> &
  Partial<Omit<Step, "attempts">> & { attempts?: Partial<Attempt>[] };

export const timeAt = (ms: number | null) => (ms === null ? null : new Date(ms).toISOString());

/** An attempt by its times, in milliseconds from the execution's start. */
export function ran(queued: number, started: number | null, finished: number | null, state: State = "Succeeded") {
  return {
    queued_at: new Date(queued).toISOString(),
    started_at: timeAt(started),
    finished_at: timeAt(finished),
    state,
  };
}

/** An execution for a test, with only what the test says about its steps. */
export function sketch(steps: Record<string, StepSketch>) {
  const entries = Object.entries(steps);
  const nodes = entries.map(([id, step]) => ({ id, kind: "run", needs: [], ...step, retry: null }) as GraphNode);
  const standing = ({ attempts = [], ...step }: StepSketch) => ({
    state: attempts.at(-1)?.state ?? "Pending",
    reason: "",
    ...step,
    attempts: attempts.map((attempt, index) => ({ n: index + 1, pauses: [], ...attempt })),
  });
  const execution = {
    status: { state: "Running" },
    graph: { nodes },
    steps: Object.fromEntries(entries.map(([id, step]) => [id, standing(step)])),
  } as unknown as Execution;
  return { execution, node: (id: string) => nodes.find((each) => each.id === id) as GraphNode };
}
