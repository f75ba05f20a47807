import type { EdgeProps } from "@xyflow/react";
import { useId } from "react";
import classes from "./graph.module.css";
import type { PlacedEdge } from "./NeedEdge";

/** The way back from a step that can ask for changes. Its arrow points against the flow. */
export function RestartEdge({ source, target, data }: EdgeProps<PlacedEdge>) {
  const arrow = useId();
  return (
    <>
      <marker id={arrow} markerWidth={6} markerHeight={6} refX={5} refY={3} orient="auto-start-reverse">
        <path d="M0,0 L5,3 L0,6 Z" fill="var(--attention)" />
      </marker>
      <path d={data?.path} className={classes.restart} markerStart={`url(#${arrow})`} pointerEvents="stroke">
        <title>{`Asking for changes at ${target} runs ${source} again`}</title>
      </path>
    </>
  );
}
