import type { Attempt, GraphNode, Step } from "@/api/types";

type Node = Pick<GraphNode, "id" | "needs">;

/** The attempt whose duration stands for the step's. One from before a restart or a skip does not. */
export function timedAttempt(step: Step | undefined): Attempt | undefined {
  return step?.state === "Pending" || step?.state === "Skipped" ? undefined : step?.attempts.at(-1);
}

/** Every node after its needs, and otherwise in the order written. */
export function inRunOrder<T extends Node>(nodes: T[]): T[] {
  const byId = new Map(nodes.map((node) => [node.id, node]));
  const seen = new Set<string>();
  const ordered: T[] = [];

  function visit(node: T | undefined) {
    if (!node || seen.has(node.id)) return;
    seen.add(node.id);
    for (const need of node.needs) visit(byId.get(need));
    ordered.push(node);
  }

  nodes.forEach(visit);
  return ordered;
}

/** The steps that `id` depends on, directly or not, in the order in which they run. */
export function stepsBefore<T extends Node>(nodes: T[], id: string): T[] {
  const ordered = inRunOrder(nodes);
  const reached = new Set([id]);
  for (const node of ordered.toReversed()) {
    if (reached.has(node.id)) for (const need of node.needs) reached.add(need);
  }
  return ordered.filter((node) => node.id !== id && reached.has(node.id));
}

/** Why `to` cannot be made to need `from`, or null if it can. */
export function whyNotConnect(nodes: Node[], from: string, to: string): string | null {
  if (from === to) return "A step cannot need itself";
  if (stepsBefore(nodes, from).some(({ id }) => id === to)) return "This would make a cycle";
  return nodes.some(({ id, needs }) => id === to && needs.includes(from)) ? "Already connected" : null;
}

/** The steps that depend on `id`, directly or not, in the order in which they run. */
export function stepsAfter<T extends Node>(nodes: T[], id: string): T[] {
  const ordered = inRunOrder(nodes);
  const reached = new Set([id]);
  for (const node of ordered) {
    if (node.needs.some((need) => reached.has(need))) reached.add(node.id);
  }
  return ordered.filter((node) => node.id !== id && reached.has(node.id));
}

type Member = Node & Partial<Pick<GraphNode, "call">>;

/** The steps at which a restart begins: the one that it names, or the first ones of the nested flow that it names. */
export function restartedSteps(nodes: Member[], target: string | null | undefined): string[] {
  if (!target) return [];
  const inside = nodes.filter(({ call }) => call && `${call}/`.startsWith(`${target}/`));
  if (inside.length === 0) return [target];
  const ids = new Set(inside.map(({ id }) => id));
  return inside.filter(({ needs }) => !needs.some((need) => ids.has(need))).map(({ id }) => id);
}

/** Why a step's attempt is still queued, if it is. */
export function whyQueued(step: Step | undefined): string {
  const last = step?.attempts.at(-1);
  return last?.state === "Pending" ? last.reason : "";
}
