import type { Execution } from "@/api/types";
import { ValuesSection } from "@/components/content/Values";
import { Notice } from "@/components/feedback/Notice";
import { PanelBody } from "@/components/layout/CanvasLayout";
import { Section } from "@/components/layout/Section";
import { StepList } from "@/components/StepList";
import { inRunOrder } from "@/lib/steps";

export function ExecutionSummary({ execution }: { execution: Execution }) {
  const { status, spec, outputs, graph } = execution;
  return (
    <PanelBody>
      {status.state === "Failed" && <Notice tone="danger">{status.reason}</Notice>}
      <ValuesSection title="Inputs" values={spec.inputs} />
      <ValuesSection title="Outputs" values={outputs} />
      <Section title="Steps">
        <StepList execution={execution} nodes={inRunOrder(graph.nodes)} />
      </Section>
    </PanelBody>
  );
}
