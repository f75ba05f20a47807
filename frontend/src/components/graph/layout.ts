import { type EdgeLabel, Graph, type GraphLabel, layout, type NodeLabel, type Point } from "@dagrejs/dagre";
import type { GraphNode } from "@/api/types";

export const NODE = { width: 256, height: 56 };

export type Direction = "down" | "right";
export type Size = { width: number; height: number };
/** All that a layout depends on. */
export type Structure = Pick<GraphNode, "id" | "needs">[];

export type Layout = Size & {
  direction: Direction;
  /** Each step's centre. */
  steps: (Point & { id: string })[];
  edges: { from: string; to: string; path: string }[];
};

/** Lays the steps out downward or rightward, whichever lets them be drawn larger. */
export function layOut(structure: Structure): Layout {
  const down = arrange(structure, "down");
  const right = arrange(structure, "right");
  return longestSide(right) < longestSide(down) ? right : down;
}

function longestSide({ width, height }: Size): number {
  return Math.max(width, height);
}

function arrange(structure: Structure, direction: Direction): Layout {
  const graph = new Graph<GraphLabel, NodeLabel, EdgeLabel>();
  graph.setGraph(
    direction === "down"
      ? { rankdir: "TB", nodesep: 20, edgesep: 10, ranksep: 44 }
      : { rankdir: "LR", nodesep: 14, edgesep: 10, ranksep: 64 },
  );

  // dagre keeps its nodes in plain objects, where an id such as "constructor" is already taken.
  const keys = new Map(structure.map(({ id }, index) => [id, `step${index}`]));
  const keyOf = (id: string) => keys.get(id) ?? "";
  const links = structure.flatMap(({ id, needs }) =>
    [...new Set(needs)].filter((need) => need !== id && keys.has(need)).map((need) => ({ from: need, to: id })),
  );
  for (const key of keys.values()) graph.setNode(key, { ...NODE });
  // dagre places the last of several siblings first.
  for (const { from, to } of links.toReversed()) graph.setEdge(keyOf(from), keyOf(to), {});
  layout(graph);

  function centre(id: string): Point {
    const { x = 0, y = 0 } = graph.node(keyOf(id));
    return { x, y };
  }

  function route(from: string, to: string): Point[] {
    // dagre gives a point in each gap and in each rank that an edge crosses. Those in ranks are its free lanes.
    const { points = [] } = graph.edge(keyOf(from), keyOf(to));
    return [centre(from), ...points.slice(1, -1).filter((_, index) => index % 2 === 1), centre(to)];
  }

  return {
    direction,
    width: graph.graph().width ?? 0,
    height: graph.graph().height ?? 0,
    steps: [...keys.keys()].map((id) => ({ id, ...centre(id) })),
    edges: links.map(({ from, to }) => ({ from, to, path: edgePath(route(from, to), direction) })),
  };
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
