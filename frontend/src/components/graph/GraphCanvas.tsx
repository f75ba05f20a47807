import "@xyflow/react/base.css";

import { Background, type Edge, MiniMap, type Node, ReactFlow, ReactFlowProvider } from "@xyflow/react";
import { useMemo } from "react";
import type { Graph, Step } from "@/api/types";
import { LOOKS } from "@/components/state/looks";
import { inRunOrder } from "@/lib/steps";
import { GraphContext } from "./context";
import classes from "./graph.module.css";
import { type Layout, layOut, NODE } from "./layout";
import { NeedEdge } from "./NeedEdge";
import { StepNode } from "./StepNode";
import { useCamera } from "./useCamera";
import { ZoomControls } from "./ZoomControls";

export type GraphProps = {
  graph: Graph;
  /** An execution's steps, to colour the graph by. */
  steps?: Record<string, Step>;
  selected: string | undefined;
  onSelect: (id: string | null) => void;
};

const NODE_TYPES = { step: StepNode };
const EDGE_TYPES = { need: NeedEdge };

export default function GraphCanvas(props: GraphProps) {
  return (
    <ReactFlowProvider>
      <Canvas {...props} />
    </ReactFlowProvider>
  );
}

function Canvas({ graph, steps, selected, onSelect }: GraphProps) {
  const ordered = inRunOrder(graph.nodes);
  // As text, the structure compares equal across answers, so nothing else can cause a new layout.
  const structure = JSON.stringify(ordered.map(({ id, needs }) => ({ id, needs })));
  const layout = useMemo(() => layOut(JSON.parse(structure)), [structure]);
  const { nodes, edges } = useMemo(() => elementsOf(layout), [layout]);

  const toneOf = (id: string) => LOOKS[steps?.[id]?.state ?? "Pending"].tone;
  const focus = ordered.find(({ id }) => !["success", "neutral"].includes(toneOf(id))) ?? ordered[0];
  const { ref, framed, reveal, overflows } = useCamera(layout, focus?.id, selected);

  return (
    <section ref={ref} className={classes.canvas} data-framed={framed} aria-label="Graph">
      <GraphContext
        value={{ nodes: graph.nodes, steps, direction: layout.direction, selected, select: onSelect, reveal }}
      >
        <ReactFlow
          nodes={nodes}
          edges={edges}
          nodeTypes={NODE_TYPES}
          edgeTypes={EDGE_TYPES}
          minZoom={0.1}
          maxZoom={1.5}
          panOnScroll
          zoomOnDoubleClick={false}
          nodesDraggable={false}
          nodesConnectable={false}
          nodesFocusable={false}
          edgesFocusable={false}
          elementsSelectable={false}
          // React Flow would take these keys from the whole page.
          panActivationKeyCode={null}
          deleteKeyCode={null}
          onPaneClick={() => onSelect(null)}
        >
          <Background gap={20} />
          <ZoomControls />
          {overflows && (
            <MiniMap
              className={classes.minimap}
              position="top-right"
              style={{ width: 112, height: 140 }}
              nodeColor={({ id }) => `var(--${toneOf(id)})`}
              pannable
            />
          )}
        </ReactFlow>
      </GraphContext>
    </section>
  );
}

function elementsOf(layout: Layout): { nodes: Node[]; edges: Edge[] } {
  return {
    nodes: layout.steps.map(({ id, x, y }) => ({
      id,
      type: "step",
      position: { x: x - NODE.width / 2, y: y - NODE.height / 2 },
      data: {},
      ...NODE,
    })),
    edges: layout.edges.map(({ from, to, path }) => ({
      id: `${from} ${to}`,
      type: "need",
      source: from,
      target: to,
      ariaLabel: `${to} needs ${from}`,
      data: { path },
    })),
  };
}
