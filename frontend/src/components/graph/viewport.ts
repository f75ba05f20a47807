import type { Point } from "@dagrejs/dagre";
import type { Viewport } from "@xyflow/react";
import { type Layout, NODE, type Size } from "./layout";

const MARGIN = 28;
/** At this, two steps or triggers fit side by side on a phone. */
const SMALLEST_LEGIBLE_ZOOM = 0.6;
const PANNING_ZOOM = 0.8;

function zoomsToFit(graph: Size, canvas: Size): number[] {
  return [(canvas.width - 2 * MARGIN) / graph.width, (canvas.height - 2 * MARGIN) / graph.height];
}

function zoomToFit(graph: Size, canvas: Size): number {
  return Math.min(1, ...zoomsToFit(graph, canvas));
}

/** Where possible, the view leaves only one direction to pan in. */
function zoomToPan(graph: Size, canvas: Size): number {
  return Math.min(PANNING_ZOOM, ...zoomsToFit(graph, canvas).filter((zoom) => zoom >= SMALLEST_LEGIBLE_ZOOM));
}

export function fitsLegibly(graph: Size, canvas: Size): boolean {
  return zoomToFit(graph, canvas) >= SMALLEST_LEGIBLE_ZOOM;
}

/** Shows the whole graph if its text can then be read, and otherwise the part around `focus`. */
export function openingViewport(graph: Size, canvas: Size, focus: Point): Viewport {
  const zoom = fitsLegibly(graph, canvas) ? zoomToFit(graph, canvas) : zoomToPan(graph, canvas);

  function offset(length: number, room: number, centre: number): number {
    if (length * zoom <= room - MARGIN) return (room - length * zoom) / 2;
    return Math.min(MARGIN, Math.max(room - MARGIN - length * zoom, room / 2 - centre * zoom));
  }

  return { zoom, x: offset(graph.width, canvas.width, focus.x), y: offset(graph.height, canvas.height, focus.y) };
}

export function isInView(step: Point, { x, y, zoom }: Viewport, canvas: Size): boolean {
  const within = (centre: number, length: number, room: number) =>
    Math.abs(centre - room / 2) <= (room - length * zoom) / 2;
  return within(step.x * zoom + x, NODE.width, canvas.width) && within(step.y * zoom + y, NODE.height, canvas.height);
}

type Change = { before: Layout; after: Layout; chosen: string | undefined };

/** The view of a changed layout in which one step stays where it was: the chosen one, or else the most central. */
export function steadyViewport({ before, after, chosen }: Change, viewport: Viewport, canvas: Size): Viewport {
  const { x, y, zoom } = viewport;
  const remoteness = (step: Layout["steps"][number]) =>
    step.id === chosen ? 0 : Math.hypot(step.x * zoom + x - canvas.width / 2, step.y * zoom + y - canvas.height / 2);

  for (const was of before.steps.toSorted((a, b) => remoteness(a) - remoteness(b))) {
    const is = after.steps.find(({ id }) => id === was.id);
    if (is) return { zoom, x: x + (was.x - is.x) * zoom, y: y + (was.y - is.y) * zoom };
  }
  return openingViewport(after, canvas, { x: 0, y: 0 });
}

/** Moves the view as little as will show the step with some room around it. */
export function revealing(step: Point, { x, y, zoom }: Viewport, canvas: Size): Viewport {
  function offset(present: number, centre: number, length: number, room: number): number {
    const reach = Math.min(room / 2, (length * zoom) / 2 + MARGIN);
    return Math.min(Math.max(present, reach - centre * zoom), room - reach - centre * zoom);
  }

  return { zoom, x: offset(x, step.x, NODE.width, canvas.width), y: offset(y, step.y, NODE.height, canvas.height) };
}
