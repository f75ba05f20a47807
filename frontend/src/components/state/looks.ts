import {
  IconArrowBackUp,
  IconBan,
  IconCircleCheckFilled,
  IconCircleChevronsRight,
  IconCircleDashed,
  IconCircleXFilled,
  IconClockFilled,
  IconClockX,
  IconHourglassEmpty,
  IconLoader2,
  type TablerIcon,
} from "@tabler/icons-react";
import type { ApprovalState, Attempt, Execution, State } from "@/api/types";

export type Tone = "neutral" | "active" | "attention" | "success" | "danger";

/** A state of an execution, a step or an attempt, or what became of an approval request. */
export type AnyState = State | ApprovalState | "Queued" | "Stopping";

export const LOOKS: Record<AnyState, { icon: TablerIcon; tone: Tone }> = {
  Pending: { icon: IconCircleDashed, tone: "neutral" },
  Queued: { icon: IconHourglassEmpty, tone: "neutral" },
  Running: { icon: IconLoader2, tone: "active" },
  Stopping: { icon: IconLoader2, tone: "neutral" },
  Waiting: { icon: IconClockFilled, tone: "attention" },
  Succeeded: { icon: IconCircleCheckFilled, tone: "success" },
  Failed: { icon: IconCircleXFilled, tone: "danger" },
  Skipped: { icon: IconCircleChevronsRight, tone: "neutral" },
  Cancelled: { icon: IconBan, tone: "neutral" },
  Approved: { icon: IconCircleCheckFilled, tone: "success" },
  Denied: { icon: IconCircleXFilled, tone: "danger" },
  ChangesRequested: { icon: IconArrowBackUp, tone: "attention" },
  Expired: { icon: IconClockX, tone: "neutral" },
};

export function labelOf(state: AnyState): string {
  return state === "ChangesRequested" ? "Changes requested" : state;
}

/** In the API a step is `Running` while it waits for a slot, and has ended while its program winds down. */
export function stepState({ state, attempts }: { state: State; attempts: Partial<Attempt>[] }): AnyState {
  const last = attempts.at(-1);
  if (hasEnded(state) && last?.stopping) return "Stopping";
  return state === "Running" && last?.state === "Pending" ? "Queued" : state;
}

export function executionState(execution: Execution): AnyState {
  return execution.status.state === "Cancelled" && isStopping(execution) ? "Stopping" : execution.status.state;
}

/** Whether a program that was told to stop has yet to exit. */
export function isStopping({ steps }: Execution): boolean {
  return Object.values(steps).some(({ attempts }) => attempts.some(({ stopping }) => stopping));
}

export function mayStillPrint({ state, stopping }: Attempt): boolean {
  return stopping || !hasEnded(state);
}

export function hasEnded(state: State): boolean {
  return state !== "Pending" && state !== "Running" && state !== "Waiting";
}

/** An open request looks like the step that waits for it. */
export function requestState(state: ApprovalState): AnyState {
  return state === "Pending" ? "Waiting" : state;
}
