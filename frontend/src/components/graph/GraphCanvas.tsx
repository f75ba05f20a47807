import "@xyflow/react/base.css";

import {
  Background,
  MiniMap,
  type Node,
  type OnConnectEnd,
  Position,
  ReactFlow,
  ReactFlowProvider,
} from "@xyflow/react";
import { useMemo } from "react";
import type { FieldDiagnostic } from "@/api/editor";
import type { Graph } from "@/api/types";
import { LOOKS } from "@/components/state/looks";
import { guardsOf, nearestGuards } from "@/lib/guards";
import { inRunOrder, whyNotConnect } from "@/lib/steps";
import { CallFrames } from "./CallFrames";
import { ConnectionLine } from "./Connecting";
import { GraphContext, type GraphEdits, type StepStanding } from "./context";
import classes from "./graph.module.css";
import { type Layout, NODE } from "./layout";
import { NeedEdge, type PlacedEdge } from "./NeedEdge";
import { RestartEdge } from "./RestartEdge";
import { StepNode } from "./StepNode";
import { TriggerEdge, TriggerNode } from "./TriggerNode";
import { isTriggerNode, withTriggers } from "./triggers";
import { useCamera } from "./useCamera";
import { useLayout } from "./useLayout";
import { ZoomControls } from "./ZoomControls";

export type GraphProps = {
  graph: Graph;
  /** An execution's steps, to colour the graph by. */
  steps?: Record<string, StepStanding>;
  selected: string | undefined;
  onSelect: (id: string | null) => void;
  /** Takes the place of `onSelect` when the keyboard chooses a step. */
  onOpen?: (id: string) => void;
  problems?: FieldDiagnostic[];
  /** Whether the graph is of an older text. */
  dimmed?: boolean;
  /** Without them the graph can only be read. */
  edits?: GraphEdits;
};

const NODE_TYPES = { step: StepNode, trigger: TriggerNode };
const EDGE_TYPES = { need: NeedEdge, restart: RestartEdge, trigger: TriggerEdge };

export default function GraphCanvas(props: GraphProps) {
  return (
    <ReactFlowProvider>
      <Canvas {...props} />
    </ReactFlowProvider>
  );
}

function Canvas({ graph, steps, selected, onSelect, onOpen, problems, dimmed, edits }: GraphProps) {
  const ordered = inRunOrder(graph.nodes);
  const { layout, rotate } = useLayout(withTriggers(ordered, graph.triggers));
  const { nodes, edges } = useMemo(() => elementsOf(layout), [layout]);

  const guards = useMemo(() => nearestGuards(graph.guards), [graph.guards]);

  const toneOf = (id: string) => LOOKS[steps?.[id]?.state ?? "Pending"].tone;
  const focus = ordered.find(({ id }) => !["success", "neutral"].includes(toneOf(id))) ?? ordered[0];
  const { ref, framed, reveal, take, overflows } = useCamera(layout, focus?.id, selected);

  const addWhereDropped: OnConnectEnd = (event, { fromNode }) => {
    if (fromNode && event instanceof MouseEvent && (event.target as Element).matches(".react-flow__pane")) {
      edits?.add({ after: fromNode.id }, { x: event.clientX, y: event.clientY });
    }
  };

  return (
    <section
      ref={ref}
      className={classes.canvas}
      data-framed={framed}
      data-dimmed={dimmed || undefined}
      aria-label="Graph"
    >
      <GraphContext
        value={{
          nodes: graph.nodes,
          triggers: graph.triggers,
          guards,
          guardsOfSelected: guardsOf(guards, selected),
          steps,
          problems,
          layout,
          selected,
          select: onSelect,
          open: onOpen,
          reveal,
          edits,
        }}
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
          nodesFocusable={false}
          edgesFocusable={false}
          elementsSelectable={false}
          // React Flow would take these keys from the whole page.
          panActivationKeyCode={null}
          deleteKeyCode={null}
          connectOnClick={false}
          connectionRadius={0}
          connectionDragThreshold={4}
          connectionLineComponent={ConnectionLine}
          isValidConnection={({ source, target }) => !whyNotConnect(graph.nodes, source, target)}
          onConnect={({ source, target }) => edits?.connect(source, target)}
          onConnectEnd={addWhereDropped}
          onMove={(byHand) => byHand && take()}
          onPaneClick={() => onSelect(null)}
        >
          <Background gap={20} />
          <CallFrames calls={layout.calls} />
          <ZoomControls direction={layout.direction} onRotate={rotate} onZoom={take} />
          {overflows && (
            <MiniMap
              className={classes.minimap}
              position="bottom-right"
              style={layout.width > layout.height ? { width: 160, height: 88 } : { width: 112, height: 140 }}
              nodeColor={({ id }) => `var(--${toneOf(id)})`}
              pannable
            />
          )}
        </ReactFlow>
      </GraphContext>
    </section>
  );
}

function elementsOf(layout: Layout): { nodes: Node[]; edges: PlacedEdge[] } {
  return {
    nodes: layout.steps.map(({ id, x, y }) => ({
      id,
      type: isTriggerNode(id) ? "trigger" : "step",
      position: { x: x - NODE.width / 2, y: y - NODE.height / 2 },
      data: {},
      ...NODE,
      // Unless a node comes measured, React Flow drops its edges until it has measured it, which flickers.
      measured: NODE,
      // A change in this does make it look for the handles again.
      sourcePosition: layout.direction === "down" ? Position.Bottom : Position.Right,
    })),
    edges: layout.edges.map((edge) => ({
      id: `${edge.type} ${edge.from} ${edge.to}`,
      type: isTriggerNode(edge.from) ? "trigger" : edge.type,
      source: edge.from,
      target: edge.to,
      ariaLabel: isTriggerNode(edge.from)
        ? `A trigger starts ${edge.to}`
        : `${edge.to} ${edge.type === "need" ? "needs" : "can restart"} ${edge.from}`,
      data: edge,
    })),
  };
}
