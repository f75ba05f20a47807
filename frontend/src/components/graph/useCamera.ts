import { useElementSize } from "@mantine/hooks";
import { useReactFlow } from "@xyflow/react";
import { useEffect, useEffectEvent, useState } from "react";
import type { Layout } from "./layout";
import { fitsLegibly, isInView, openingViewport } from "./viewport";

/** Frames the graph around `focus` when its layout or the canvas changes, and keeps the selected step in view. */
export function useCamera(layout: Layout, focus: string | undefined, selected: string | undefined) {
  const { ref, width, height } = useElementSize<HTMLDivElement>();
  const { getViewport, setViewport, setCenter, viewportInitialized } = useReactFlow();
  const [framed, setFramed] = useState(false);
  const placeOf = (id: string | undefined) => layout.steps.find((step) => step.id === id);

  function reveal(id: string) {
    const place = placeOf(id);
    const viewport = getViewport();
    if (framed && place && !isInView(place, viewport, { width, height })) {
      void setCenter(place.x, place.y, { zoom: viewport.zoom, duration: 200, interpolate: "linear" });
    }
  }

  const placeOfFocus = useEffectEvent(() => placeOf(selected ?? focus) ?? { x: 0, y: 0 });
  useEffect(() => {
    if (!viewportInitialized || width === 0 || height === 0) return;
    void setViewport(openingViewport(layout, { width, height }, placeOfFocus()));
    setFramed(true);
  }, [layout, width, height, viewportInitialized, setViewport]);

  const revealSelected = useEffectEvent(reveal);
  useEffect(() => {
    if (selected) revealSelected(selected);
  }, [selected]);

  return { ref, framed, reveal, overflows: framed && !fitsLegibly(layout, { width, height }) };
}
