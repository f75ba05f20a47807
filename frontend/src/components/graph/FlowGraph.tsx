import { lazy, Suspense } from "react";
import { Loading } from "@/components/feedback/Loading";
import type { GraphProps } from "./GraphCanvas";

const GraphCanvas = lazy(() => import("./GraphCanvas"));

/** The graph of a flow or an execution. Its libraries load on first use. */
export function FlowGraph(props: GraphProps) {
  return (
    <Suspense fallback={<Loading />}>
      <GraphCanvas {...props} />
    </Suspense>
  );
}
