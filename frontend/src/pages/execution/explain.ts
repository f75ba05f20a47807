import type { Execution, GraphNode } from "@/api/types";
import { hasEnded } from "@/components/state/looks";
import { endedOf, totalOf } from "@/lib/items";
import { listOf } from "@/lib/lists";
import { formatCount, plural } from "@/lib/plural";
import { stepsBefore } from "@/lib/steps";

const PROVISOS = { success: "", failure: ", if something has failed", always: ", whatever the outcome" };

/** Why a step is in its state, in plain words; nothing where the state says it all. */
export function explain(execution: Execution, node: GraphNode): string {
  const { state = "Pending", reason = "", attempts = [] } = execution.steps[node.id] ?? {};
  const last = attempts.at(-1);

  if (hasEnded(state) && last?.stopping) {
    return `${reason.replace(/^Stopped/, "Stopping")} Its program has not exited yet.`;
  }
  if (state === "Pending") return `${reason} ${whyPending(execution, node)}`.trim();
  if (state === "Skipped") return `Skipped. ${reason}`;
  if (state !== "Running" || reason) return reason;
  if (last?.state === "Pending") return `Queued. ${last.reason}`;
  if (node.kind === "sleep") return "Sleeping. It goes on by itself.";
  if (last?.items) return `${formatCount(endedOf(last.items))} of ${plural(totalOf(last.items), "item")} done.`;
  return node.kind === "flow" && last?.name ? `It ends when its child execution, ${last.name}, does.` : "";
}

/** The unfinished steps that hold a pending one back. */
export function awaitedBy({ steps, graph }: Execution, node: GraphNode): GraphNode[] {
  const isOpen = ({ id }: GraphNode) => !hasEnded(steps[id]?.state ?? "Pending");
  const needs = graph.nodes.filter((each) => node.needs.includes(each.id) && isOpen(each));
  // A retry can ask an approval again, and keep the steps between it and this one.
  return needs.length > 0 ? needs : stepsBefore(graph.nodes, node.id).filter(isOpen);
}

function whyPending(execution: Execution, node: GraphNode): string {
  const awaited = awaitedBy(execution, node).map(({ id }) => id);
  if (awaited.length > 0) return `Starts after ${listOf(awaited, 4)}${PROVISOS[node.run_on ?? "success"]}.`;
  return execution.status.state === "Pending" ? "Starts when the execution does." : "About to start.";
}
