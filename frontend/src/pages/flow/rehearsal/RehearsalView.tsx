import { useSessionStorage } from "@mantine/hooks";
import { IconAlertTriangle } from "@tabler/icons-react";
import { useMemo } from "react";
import { isToml } from "@/api/bundles";
import { type CaseForm, useCaseForm, useRehearsal } from "@/api/rehearsals";
import type { Graph } from "@/api/types";
import { Message } from "@/components/content/Message";
import { useDraftKey } from "@/components/editor/state/drafts";
import type { Editing } from "@/components/editor/state/useEditing";
import { EmptyState } from "@/components/feedback/EmptyState";
import { Loaded } from "@/components/feedback/Loaded";
import { FailureNotice, Notice } from "@/components/feedback/Notice";
import { FlowGraph } from "@/components/graph/FlowGraph";
import { CanvasLayout } from "@/components/layout/CanvasLayout";
import { firstError } from "@/lib/diagnostics";
import { listOf } from "@/lib/lists";
import { useUrlState } from "@/lib/useUrlState";
import { type Case, missingInputs, NO_CASE, own, written } from "./cases";
import { Overview } from "./Overview";
import { StepRehearsal } from "./StepRehearsal";

/** The draft on a virtual clock, with each step going as the person says. */
export default function RehearsalView({ editing: { source, analysis } }: { editing: Editing }) {
  const current = analysis?.source === source ? analysis : undefined;
  const error = current && firstError(current.diagnostics);
  const form = useCaseForm(source, Boolean(current && !error));

  if (error) {
    return (
      <EmptyState icon={IconAlertTriangle} title="Fix the errors to rehearse it">
        <Message>{error}</Message>
      </EmptyState>
    );
  }
  return (
    <Loaded query={form}>
      {(data) => current?.graph && <Stage source={source} graph={current.graph} form={data} />}
    </Loaded>
  );
}

function Stage({ source, graph, form }: { source: string; graph: Graph; form: CaseForm }) {
  const [typed, setTyped] = useSessionStorage<Case>({
    key: `${useDraftKey("flows")(form.name)}#case`,
    defaultValue: NO_CASE,
    getInitialValueInEffect: false,
  });
  const sent = useMemo(() => written(typed, form), [typed, form]);
  const missing = missingInputs(typed, form).map((name) => `\`${name}\``);
  const { data: rehearsal, error, isPlaceholderData } = useRehearsal(source, sent, missing.length === 0);
  const obstacle =
    missing.length > 0 ? (
      <Notice>{`Enter a value for ${listOf(missing, 5)} to rehearse it.`}</Notice>
    ) : (
      <FailureNotice error={error} />
    );
  const [{ step }, setUrl] = useUrlState<"step">();
  const node = graph.nodes.find(({ id }) => id === step);
  const select = (id: string | null) => setUrl({ step: id });

  return (
    <CanvasLayout
      focused={Boolean(node)}
      canvas={<FlowGraph graph={graph} steps={rehearsal?.steps} selected={node?.id} onSelect={select} />}
    >
      {node ? (
        <StepRehearsal
          key={node.id}
          node={node}
          step={own(rehearsal?.steps, node.id)}
          obstacle={obstacle}
          control={form.steps.find((control) => control.step === node.id)}
          scripted={own(typed.steps, node.id) ?? [{}]}
          onChange={(scripted) => setTyped({ ...typed, steps: { ...typed.steps, [node.id]: scripted } })}
          onClose={() => select(null)}
        />
      ) : (
        <Overview
          form={form}
          fileName={`${isToml(source) ? "flow" : form.name}.cases.yaml`}
          typed={typed}
          rehearsal={rehearsal}
          isCurrent={!isPlaceholderData}
          obstacle={obstacle}
          onChange={setTyped}
          onSelect={select}
        />
      )}
    </CanvasLayout>
  );
}
