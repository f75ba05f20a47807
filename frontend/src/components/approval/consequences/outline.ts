import type { Consequence } from "@/api/types";

export type Entry = {
  step: Consequence;
  /** How many calls deep it lies. */
  depth: number;
  /** Whether it is the first step of a flow that called the one before. */
  entersCaller: boolean;
  /** Whether it is known not to run: its own condition is false, or that of a call around it. */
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
