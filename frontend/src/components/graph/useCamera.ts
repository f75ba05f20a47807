import { useElementSize, useReducedMotion } from "@mantine/hooks";
import { useReactFlow, type Viewport } from "@xyflow/react";
import { useEffect, useEffectEvent, useRef, useState } from "react";
import type { Layout, Size } from "./layout";
import { fitsLegibly, isInView, openingViewport, revealing, steadyViewport } from "./viewport";

/**
 * Frames the graph around `focus`, and keeps the selected step in view. As the graph changes it stays whole in view,
 * until it grows too large for that or the person takes the camera; from then on the view holds still.
 */
export function useCamera(layout: Layout, focus: string | undefined, selected: string | undefined) {
  const { ref, width, height } = useElementSize<HTMLDivElement>();
  const { getViewport, setViewport, viewportInitialized } = useReactFlow();
  const duration = useReducedMotion() ? 0 : 200;
  const [framed, setFramed] = useState(false);
  const shown = useRef<{ layout: Layout; width: number }>(undefined);
  const taken = useRef(false);
  // Where the camera is headed, while it moves.
  const goal = useRef<Viewport>(undefined);
  const placeOf = (id: string | undefined) => layout.steps.find((step) => step.id === id);

  async function glide(viewport: Viewport) {
    goal.current = viewport;
    await setViewport(viewport, { duration: framed ? duration : 0, interpolate: "linear", ease: (time) => time });
    if (goal.current === viewport) goal.current = undefined;
  }

  function reveal(id: string) {
    const place = placeOf(id);
    const viewport = goal.current ?? getViewport();
    if (framed && place && !isInView(place, viewport, { width, height })) {
      void glide(revealing(place, viewport, { width, height }));
    }
  }

  const frame = useEffectEvent((after: Layout, canvas: Size) => {
    const before = shown.current?.layout;
    // After a phone is turned, or a window narrowed, the old view may show nothing.
    const isResized = shown.current?.width !== canvas.width;
    shown.current = { layout: after, width: canvas.width };
    const holdsStill =
      before?.direction === after.direction && (taken.current || !(isResized || fitsLegibly(after, canvas)));
    void glide(
      holdsStill
        ? steadyViewport({ before, after, chosen: selected }, goal.current ?? getViewport(), canvas)
        : openingViewport(after, canvas, placeOf(selected ?? focus) ?? { x: 0, y: 0 }),
    );
    setFramed(true);
  });
  useEffect(() => {
    if (viewportInitialized && width > 0 && height > 0) frame(layout, { width, height });
  }, [layout, width, height, viewportInitialized]);

  const revealSelected = useEffectEvent(reveal);
  useEffect(() => {
    if (selected) revealSelected(selected);
  }, [selected]);

  function take() {
    taken.current = true;
    goal.current = undefined;
  }

  return { ref, framed, reveal, take, overflows: framed && !fitsLegibly(layout, { width, height }) };
}
