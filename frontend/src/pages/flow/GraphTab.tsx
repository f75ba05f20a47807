import type { Flow } from "@/api/types";
import { FlowGraph } from "@/components/graph/FlowGraph";
import { CanvasLayout } from "@/components/layout/CanvasLayout";
import { useUrlState } from "@/lib/useUrlState";
import { FlowSummary } from "./FlowSummary";
import { StepDefinition } from "./StepDefinition";

export function GraphTab({ flow }: { flow: Flow }) {
  const [{ step }, setUrl] = useUrlState<"step">();
  const node = flow.graph.nodes.find(({ id }) => id === step);
  const select = (id: string | null) => setUrl({ step: id });

  return (
    <CanvasLayout
      focused={Boolean(node)}
      canvas={<FlowGraph graph={flow.graph} selected={node?.id} onSelect={select} />}
    >
      {node ? (
        <StepDefinition node={node} source={flow.source} onClose={() => select(null)} />
      ) : (
        <FlowSummary flow={flow} />
      )}
    </CanvasLayout>
  );
}
