import { useParams } from "react-router";
import { useExecution } from "@/api/executions";
import type { Execution } from "@/api/types";
import { Loaded } from "@/components/feedback/Loaded";
import { FlowGraph } from "@/components/graph/FlowGraph";
import { CanvasLayout } from "@/components/layout/CanvasLayout";
import { PageHeader } from "@/components/layout/PageHeader";
import { RunButton } from "@/components/run/RunButton";
import { RunDialog } from "@/components/run/RunDialog";
import { hasEnded } from "@/components/state/looks";
import { StateBadge } from "@/components/state/StateBadge";
import { useUrlState } from "@/lib/useUrlState";
import { useWorkspace } from "@/workspace";
import { CancelButton } from "./CancelButton";
import { ExecutionFacts } from "./ExecutionFacts";
import { ExecutionSummary } from "./ExecutionSummary";
import { StepPanel } from "./step/StepPanel";

export function ExecutionPage() {
  const { name = "" } = useParams();
  const query = useExecution(name);
  const { status, spec } = query.data ?? {};
  return (
    <>
      <PageHeader
        title={name}
        parent={{ label: "Executions", to: useWorkspace().paths.executions }}
        badge={status && <StateBadge state={status.state} of="Execution" />}
      >
        {status && !hasEnded(status.state) && <CancelButton key={name} execution={name} />}
        {spec && (
          <RunButton flow={spec.flow} variant="default">
            Run again
          </RunButton>
        )}
      </PageHeader>
      <Loaded key={name} query={query}>
        {(execution) => <LiveView execution={execution} />}
      </Loaded>
    </>
  );
}

function LiveView({ execution }: { execution: Execution }) {
  const [url, setUrl] = useUrlState<"step" | "attempt">();
  const node = execution.graph.nodes.find(({ id }) => id === url.step);
  const step = node && execution.steps[node.id];
  const select = (id: string | null) => setUrl({ step: id, attempt: null });

  return (
    <>
      <ExecutionFacts execution={execution} />
      <CanvasLayout
        focused={Boolean(step)}
        canvas={<FlowGraph graph={execution.graph} steps={execution.steps} selected={node?.id} onSelect={select} />}
      >
        {node && step ? (
          <StepPanel key={node.id} execution={execution} node={node} step={step} onClose={() => select(null)} />
        ) : (
          <ExecutionSummary execution={execution} />
        )}
      </CanvasLayout>
      <RunDialog earlierInputs={execution.spec.inputs} />
    </>
  );
}
