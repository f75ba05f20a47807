import { createContext, use } from "react";
import type { GraphNode, Step } from "@/api/types";
import type { Direction } from "./layout";

type GraphView = {
  nodes: GraphNode[];
  steps: Record<string, Step> | undefined;
  direction: Direction;
  selected: string | undefined;
  select: (id: string) => void;
  reveal: (id: string) => void;
};

/** All that changes while the structure stays. It bypasses React Flow, which so never measures or moves a node anew. */
export const GraphContext = createContext<GraphView | null>(null);

export function useGraphView(): GraphView {
  const view = use(GraphContext);
  if (!view) throw new Error("useGraphView is used outside a graph.");
  return view;
}
