import { createContext, use } from "react";
import type { FieldDiagnostic } from "@/api/editor";
import type { Attempt, GraphNode, GraphTrigger, State } from "@/api/types";
import type { ScreenPoint } from "./elements";
import type { Layout } from "./layout";

/** Where a new step goes: after one step, between two, or on its own. */
export type Place = { after?: string; before?: string };

/** What a person can ask for on the canvas. The graph itself changes nothing. */
export type GraphEdits = {
  add: (place: Place, askAt: ScreenPoint) => void;
  remove: (id: string) => void;
  connect: (from: string, to: string) => void;
  disconnect: (from: string, to: string) => void;
};

/** What the graph shows of a step of an execution, or of a rehearsal. */
export type StepStanding = { state: State; attempts: (object & Partial<Pick<Attempt, "items" | "state">>)[] };

type GraphView = {
  nodes: GraphNode[];
  triggers: GraphTrigger[];
  /** The last approvals before each step, and all those before the chosen one. */
  guards: Map<string, string[]>;
  guardsOfSelected: string[];
  steps: Record<string, StepStanding> | undefined;
  problems: FieldDiagnostic[] | undefined;
  layout: Layout;
  selected: string | undefined;
  select: (id: string | null) => void;
  open: ((id: string) => void) | undefined;
  reveal: (id: string) => void;
  edits: GraphEdits | undefined;
};

/** All that changes while the structure stays. It bypasses React Flow, which so never measures or moves a node anew. */
export const GraphContext = createContext<GraphView | null>(null);

export function useGraphView(): GraphView {
  const view = use(GraphContext);
  if (!view) throw new Error("useGraphView is used outside a graph.");
  return view;
}
