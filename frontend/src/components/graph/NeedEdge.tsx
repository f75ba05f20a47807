import type { Edge, EdgeProps } from "@xyflow/react";
import { LOOKS } from "@/components/state/looks";
import { useGraphView } from "./context";
import classes from "./graph.module.css";

export function NeedEdge({ source, target, data }: EdgeProps<Edge<{ path: string }>>) {
  const { steps, selected } = useGraphView();
  const state = steps?.[target]?.state;
  return (
    <path
      d={data?.path}
      className={classes.edge}
      data-tone={state && LOOKS[state].tone}
      data-state={state}
      data-selected={selected === source || selected === target || undefined}
    />
  );
}
