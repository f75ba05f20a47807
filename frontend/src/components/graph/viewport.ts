import type { Point } from "@dagrejs/dagre";
import type { Viewport } from "@xyflow/react";
import { NODE, type Size } from "./layout";

const MARGIN = 28;
const SMALLEST_LEGIBLE_ZOOM = 0.62;

function zoomToFit(graph: Size, canvas: Size): number {
  return Math.min(1, (canvas.width - 2 * MARGIN) / graph.width, (canvas.height - 2 * MARGIN) / graph.height);
}

export function fitsLegibly(graph: Size, canvas: Size): boolean {
  return zoomToFit(graph, canvas) >= SMALLEST_LEGIBLE_ZOOM;
}

/** Shows the whole graph if its text can then be read, and otherwise the part around `focus`. */
export function openingViewport(graph: Size, canvas: Size, focus: Point): Viewport {
  const zoom = fitsLegibly(graph, canvas) ? zoomToFit(graph, canvas) : 0.8;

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
