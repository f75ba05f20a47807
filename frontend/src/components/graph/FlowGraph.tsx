import { lazy, memo, Suspense } from "react";
import { Loading } from "@/components/feedback/Loading";
import type { GraphProps } from "./GraphCanvas";

const GraphCanvas = lazy(() => import("./GraphCanvas"));

/**
 * The graph of a flow or an execution. Its libraries load on first use. Every key that is typed renders the editor
 * anew, and the graph need not follow until the answer comes.
 */
export const FlowGraph = memo(function FlowGraph(props: GraphProps) {
  return (
    <Suspense fallback={<Loading />}>
      <GraphCanvas {...props} />
    </Suspense>
  );
});
