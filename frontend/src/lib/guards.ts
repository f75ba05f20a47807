import type { Graph } from "@/api/types";

/** The last approvals that guard each step. Whatever guards one of those guards the step too. */
export function nearestGuards(groups: Graph["guards"] | undefined): Map<string, string[]> {
  return new Map(groups?.flatMap(({ approvals, steps }) => steps.map((step) => [step, approvals] as const)));
}

/** All that must be given before a step can start, the earliest first. */
export function guardsOf(nearest: Map<string, string[]>, id: string | undefined): string[] {
  const found = new Set<string>();
  function visit(step: string) {
    for (const approval of nearest.get(step) ?? []) {
      if (found.has(approval)) continue;
      visit(approval);
      found.add(approval);
    }
  }
  if (id !== undefined) visit(id);
  return [...found];
}
