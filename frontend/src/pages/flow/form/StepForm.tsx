import { useHotkeys } from "@mantine/hooks";
import type { FormKind } from "@/api/editor";
import type { GraphNode } from "@/api/types";
import { entriesOf } from "@/components/form/entries";
import { FormBody } from "@/components/form/FormBody";
import { focusStep } from "@/components/graph/elements";
import type { FlowEditing } from "../useFlowEditing";
import { StepHeader } from "./StepHeader";

/** What Escape closes before it closes the form. */
const OPEN_ON_TOP = "[role=dialog], [role=menu], [aria-expanded=true], [data-expanded]";

export function StepForm({ flow, node, kinds }: { flow: FlowEditing; node: GraphNode; kinds: FormKind[] }) {
  // A step whose kind is unknown still has the fields of every step.
  const fields =
    kinds.find(({ kind }) => kind === node.kind)?.fields ?? kinds[0]?.fields.filter(({ common }) => common) ?? [];
  const below = fields.filter(({ name }) => name !== "id" && name !== "kind");

  function close() {
    focusStep(node.id);
    flow.select(null);
  }

  function onEscape({ defaultPrevented, target }: KeyboardEvent) {
    if (!defaultPrevented && !(target as Element).closest(OPEN_ON_TOP)) close();
  }
  useHotkeys([["Escape", onEscape, { preventDefault: false }]], [], true);

  return (
    <>
      <StepHeader
        flow={flow}
        node={node}
        kinds={kinds}
        idShape={fields.find(({ name }) => name === "id")?.shape}
        onClose={close}
      />
      <FormBody key={node.kind} entries={entriesOf(below.toSorted((a, b) => Number(a.common) - Number(b.common)))} />
    </>
  );
}
