import type { Execution, GraphNode } from "@/api/types";
import { inRunOrder } from "@/lib/steps";
import { attemptsOf } from "../attempts";
import { explain } from "../explain";
import { type Bar, barsOf } from "./bars";

export type Row = {
  execution: Execution;
  node: GraphNode;
  /** How many child executions deep it lies. */
  depth: number;
  bars: Bar[];
  explanation: string;
  /** The name of the latest execution that the step started, if it calls a flow. */
  child: string | undefined;
};

/** A row for each step, followed by the rows of its child if that is among the `unfolded`. */
export function rowsOf(execution: Execution, unfolded: Execution[], depth = 0): Row[] {
  return inRunOrder(execution.graph.nodes).flatMap((node) => {
    const child = (node.kind === "flow" && attemptsOf(execution, node.id).at(-1)?.name) || undefined;
    const row = { execution, node, depth, child, bars: barsOf(execution, node), explanation: explain(execution, node) };
    const inside = unfolded.find(({ metadata }) => metadata.name === child);
    return inside ? [row, ...rowsOf(inside, unfolded, depth + 1)] : [row];
  });
}
