import type { Language } from "@/api/editor";
import { Loading } from "@/components/feedback/Loading";
import type { FlowEditing } from "../useFlowEditing";
import { FormContext, formOf } from "./context";
import { FlowForm } from "./FlowForm";
import { StepForm } from "./StepForm";

/** The form of the chosen step or, with none chosen, of the flow. */
export default function Panel({ flow, language }: { flow: FlowEditing; language: Language }) {
  const { selected, nodes, good } = flow;
  if (!good) return <Loading />;
  return (
    <FormContext value={formOf(flow, selected?.id ?? null)}>
      {selected ? (
        // Known by its place, a step keeps its form, and the focus in it, when it is renamed.
        <StepForm key={`${nodes.indexOf(selected)} ${nodes.length}`} node={selected} kinds={language.steps} />
      ) : (
        <FlowForm fields={language.documents.find(({ kind }) => kind === "Flow")?.fields ?? []} />
      )}
    </FormContext>
  );
}
