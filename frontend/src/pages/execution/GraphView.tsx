import type { Execution, GraphTrigger } from "@/api/types";
import { FlowGraph } from "@/components/graph/FlowGraph";
import { CanvasLayout, PanelBody } from "@/components/layout/CanvasLayout";
import { Section } from "@/components/layout/Section";
import { StepList } from "@/components/StepList";
import { inRunOrder } from "@/lib/steps";
import { ExecutionValues } from "./ExecutionValues";
import { StepPanel } from "./step/StepPanel";
import { useSelectedStep } from "./step/useSelectedStep";

export function GraphView({ execution }: { execution: Execution }) {
  const { spec, steps } = execution;
  const isCause = ({ kind, name }: GraphTrigger) => kind === spec.trigger?.kind && name === spec.trigger.name;
  const graph = { ...execution.graph, triggers: execution.graph.triggers.filter(isCause) };
  const { selection, select } = useSelectedStep(execution);
  return (
    <CanvasLayout
      focused={Boolean(selection)}
      canvas={<FlowGraph graph={graph} steps={steps} selected={selection?.node.id} onSelect={(id) => select(id)} />}
    >
      {selection ? (
        <StepPanel key={selection.node.id} execution={execution} {...selection} onClose={() => select(null)} />
      ) : (
        <PanelBody>
          <ExecutionValues execution={execution} />
          <Section title="Steps">
            <StepList execution={execution} nodes={inRunOrder(graph.nodes)} />
          </Section>
        </PanelBody>
      )}
    </CanvasLayout>
  );
}
