import { type EdgeLabel, Graph, type GraphLabel, layout, type NodeLabel, type Point } from "@dagrejs/dagre";
import type { GraphNode } from "@/api/types";
import { restartedSteps } from "@/lib/steps";

export const NODE = { width: 256, height: 56 };

export type Direction = "down" | "right";
export type Size = { width: number; height: number };
/** All that a layout depends on. */
export type Structure = (Pick<GraphNode, "id" | "needs"> & Partial<Pick<GraphNode, "restart_from" | "call">>)[];
/** `to` waits for `from` or, in a restart, can send the flow back to it. */
export type Link = { type: "need" | "restart"; from: string; to: string };

export type Layout = Size & {
  direction: Direction;
  /** Each step's centre. */
  steps: (Point & { id: string })[];
  /** The centre and size of each nested flow's frame. */
  calls: (Point & Size & { id: string })[];
  edges: (Link & { path: string; middle: Point })[];
};

/** How far beside the steps that it passes a restart runs, and how far from a step's corner it meets it. */
const RESTART = { clearance: 18, inset: { down: 36, right: 12 } };

/** With no direction given, takes the one that lets the steps be drawn larger. */
export function layOut(structure: Structure, direction?: Direction): Layout {
  if (direction) return arrange(structure, direction);
  const down = arrange(structure, "down");
  const right = arrange(structure, "right");
  return longestSide(right) < longestSide(down) ? right : down;
}

function longestSide({ width, height }: Size): number {
  return Math.max(width, height);
}

function arrange(structure: Structure, direction: Direction): Layout {
  const graph = new Graph<GraphLabel, NodeLabel, EdgeLabel>({ compound: structure.some(({ call }) => call) });
  graph.setGraph(
    direction === "down"
      ? { rankdir: "TB", nodesep: 20, edgesep: 10, ranksep: 56 }
      : { rankdir: "LR", nodesep: 14, edgesep: 10, ranksep: 80 },
  );

  // dagre keeps its nodes in plain objects, where an id such as "constructor" is already taken.
  const keys = new Map(structure.map(({ id }, index) => [id, `step${index}`]));
  const keyOf = (id: string) => keys.get(id) ?? "";
  const links = structure
    .flatMap((step) => linksTo(step, structure))
    .filter(({ from, to }) => from !== to && keys.has(from));
  for (const key of keys.values()) graph.setNode(key, { ...NODE });
  const calls = [...new Set(structure.flatMap(({ call }) => callsAround(call)))];
  for (const call of calls) graph.setNode(frameKey(call), { width: 0, height: 0 });
  for (const { id, call } of structure) {
    let inner = keyOf(id);
    for (const outer of callsAround(call).map(frameKey)) {
      graph.setParent(inner, outer);
      inner = outer;
    }
  }
  // dagre places the last of several siblings first.
  for (const { type, from, to } of links.toReversed()) if (type === "need") graph.setEdge(keyOf(from), keyOf(to), {});
  layout(graph);

  function centre(id: string): Point {
    const { x = 0, y = 0 } = graph.node(keyOf(id));
    return { x, y };
  }

  const steps = [...keys.keys()].map((id) => ({ id, ...centre(id) }));

  const along = direction === "down" ? "y" : "x";
  const ranks = new Set(steps.map((step) => step[along]));

  function route({ type, from, to }: Link): Point[] {
    if (type === "restart") return detour(centre(from), centre(to), steps, direction);
    // dagre gives a point in each gap and in each rank that an edge crosses. Those in ranks are its free lanes.
    const { points = [] } = graph.edge(keyOf(from), keyOf(to));
    return [centre(from), ...points.slice(1, -1).filter((point) => ranks.has(point[along])), centre(to)];
  }

  return {
    direction,
    // An empty graph measures minus infinity.
    width: Math.max(0, graph.graph().width ?? 0),
    height: Math.max(0, graph.graph().height ?? 0),
    steps,
    calls: calls.map((id) => {
      const { x = 0, y = 0, width, height } = graph.node(frameKey(id));
      return { id, x, y, width, height };
    }),
    edges: links.map((link) => {
      const centres = route(link);
      return { ...link, path: edgePath(centres, direction), middle: middleOf(centres) };
    }),
  };
}

/** A call and those that it is part of, innermost first. */
function callsAround(call: string | null | undefined): string[] {
  const names = call?.split("/") ?? [];
  return names.map((_, index) => names.slice(0, names.length - index).join("/"));
}

function frameKey(call: string): string {
  return `call ${call}`;
}

function linksTo({ id, needs, restart_from }: Structure[number], structure: Structure): Link[] {
  const waits = [...new Set(needs)].map((need): Link => ({ type: "need", from: need, to: id }));
  const restarts = restartedSteps(structure, restart_from).map((from): Link => ({ type: "restart", from, to: id }));
  return [...waits, ...restarts];
}

/** A way round the outside of all steps between two. Restarts take it, so that they move no step. */
function detour(from: Point, to: Point, steps: Point[], direction: Direction): Point[] {
  const [along, across] = direction === "down" ? (["y", "x"] as const) : (["x", "y"] as const);
  const half = (direction === "down" ? NODE.width : NODE.height) / 2;
  const side = from[across] < to[across] ? -1 : 1;
  const port = (step: Point) => ({ ...step, [across]: step[across] + side * (half - RESTART.inset[direction]) });

  const passed = steps.filter((step) => from[along] < step[along] && step[along] < to[along]);
  const lane = side * (Math.max(...passed.map((step) => side * step[across])) + half + RESTART.clearance);
  const ranks = [...new Set(passed.map((step) => step[along]))].sort((a, b) => a - b);
  return [port(from), ...ranks.map((rank) => ({ ...from, [along]: rank, [across]: lane })), port(to)];
}

function middleOf(centres: Point[]): Point {
  const half = (centres.length - 1) / 2;
  const middle = centres.slice(Math.floor(half), Math.ceil(half) + 1);
  const mean = (axis: keyof Point) => middle.reduce((sum, point) => sum + point[axis], 0) / middle.length;
  return { x: mean("x"), y: mean("y") };
}

/** Runs straight through each rank and bends only between ranks, so that no edge passes behind a step. */
function edgePath(centres: Point[], direction: Direction): string {
  const down = direction === "down";
  const [dx, dy] = down ? [0, NODE.height / 2] : [NODE.width / 2, 0];

  return centres
    .flatMap((to, index) => {
      const from = centres[index - 1];
      if (!from) return [];
      const [x, y] = [(from.x + to.x) / 2, (from.y + to.y) / 2];
      const handles = down ? `${from.x},${y} ${to.x},${y}` : `${x},${from.y} ${x},${to.y}`;
      return `${index === 1 ? "M" : "L"}${from.x + dx},${from.y + dy} C${handles} ${to.x - dx},${to.y - dy}`;
    })
    .join(" ");
}
