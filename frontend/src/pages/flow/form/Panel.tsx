import type { Language, Path } from "@/api/editor";
import { Loading } from "@/components/feedback/Loading";
import { FormContext, formOf } from "@/components/form/context";
import { makingRoom } from "../steps";
import type { FlowEditing } from "../useFlowEditing";
import { FlowForm } from "./FlowForm";
import { StepForm } from "./StepForm";

/** The form of the chosen step or, with none chosen, of the flow. */
export default function Panel({ flow, language }: { flow: FlowEditing; language: Language }) {
  const { selected, nodes, good } = flow;
  if (!good) return <Loading />;
  return (
    <FormContext value={formOf(flow, selected && stepOf(flow, selected.id))}>
      {selected ? (
        // Known by its place, a step keeps its form, and the focus in it, when it is renamed.
        <StepForm
          key={`${nodes.indexOf(selected)} ${nodes.length}`}
          flow={flow}
          node={selected}
          kinds={language.steps}
        />
      ) : (
        <FlowForm flow={flow} language={language} />
      )}
    </FormContext>
  );
}

function stepOf(flow: FlowEditing, id: string) {
  return {
    id,
    data: flow.dataOf(id),
    makeRoom(path: Path) {
      const edits = makingRoom(id, flow.dataOf(id), path);
      if (edits.length > 0) void flow.editing.queue.apply(edits);
    },
    connect: (need: string) => flow.connect(need, id),
    disconnect: (need: string) => flow.disconnect(need, id),
  };
}
