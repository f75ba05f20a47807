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
import type { ApprovalState, State } from "@/api/types";

export type Tone = "neutral" | "active" | "attention" | "success" | "danger";

/** A state of an execution, a step or an attempt, or what became of an approval request. */
export type AnyState = State | ApprovalState | "Queued";

export const LOOKS: Record<AnyState, { icon: TablerIcon; tone: Tone }> = {
  Pending: { icon: IconCircleDashed, tone: "neutral" },
  Queued: { icon: IconHourglassEmpty, tone: "neutral" },
  Running: { icon: IconLoader2, tone: "active" },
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

/** A step whose program has yet to get a slot is `Running` in the API, and must not look it. */
export function stepState({ state, attempts }: { state: State; attempts: { state?: State }[] }): AnyState {
  return state === "Running" && attempts.at(-1)?.state === "Pending" ? "Queued" : state;
}

export function hasEnded(state: State): boolean {
  return state !== "Pending" && state !== "Running" && state !== "Waiting";
}

/** An open request looks like the step that waits for it. */
export function requestState(state: ApprovalState): AnyState {
  return state === "Pending" ? "Waiting" : state;
}
