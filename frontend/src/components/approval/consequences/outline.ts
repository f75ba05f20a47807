import type { Consequence } from "@/api/types";

export type Entry = {
  step: Consequence;
  /** How many calls deep it lies. */
  depth: number;
  /** Whether this step is the first shown of the flow that called the previous step's flow. */
  entersCaller: boolean;
  /** Whether the step is known not to run: its own condition is false, or that of a call around it. */
  skipped: boolean;
};

/** Lays out what follows an approval: a child flow's steps under their call, then the steps of each calling flow. */
export function outline(steps: Consequence[]): Entry[] {
  let outermost = 0;
  let skippedLevel = Number.POSITIVE_INFINITY;

  return steps.map((step) => {
    const entersCaller = step.level < outermost;
    if (entersCaller) outermost = step.level;
    if (step.level <= skippedLevel) skippedLevel = step.when_holds === false ? step.level : Number.POSITIVE_INFINITY;
    return { step, depth: step.level - outermost, entersCaller, skipped: step.level >= skippedLevel };
  });
}
