import { useWindowEvent } from "@mantine/hooks";
import { useRef } from "react";
import type { FormField, FormKind } from "@/api/editor";
import type { GraphNode } from "@/api/types";
import { entriesOf } from "@/components/form/entries";
import { type Folds, FormBody } from "@/components/form/FormBody";
import { focusStep } from "@/components/graph/elements";
import { GuardLine } from "@/components/guards/GuardLine";
import type { FlowEditing } from "../useFlowEditing";
import { StepHeader } from "./StepHeader";

/** What Escape closes before it closes the form. */
const OPEN_ON_TOP = "[role=dialog], [role=menu], [role=listbox]";

const OF_APPROVALS: Folds = {
  "Who decides": ["quorum", "self_approval", "exclude", "within", "escalate"],
  "What they review": ["files", "fields", "restart_from"],
};
const FOLDS: Folds = {
  "The response": ["expect", "save_to"],
  "When it runs": ["when", "optional", "run_on"],
  "Where it runs": [
    "environment",
    "runner",
    "image",
    "network",
    "working_dir",
    "datavolume_refs",
    "requested_resources",
  ],
  "Time and failure": ["wait_seconds", "timeout_seconds", "on_timeout", "retry", "allow_failure", "grace_seconds"],
  Loops: ["for_each", "max_parallel", "max_failed", "repeat"],
};

/** Behind an approval, the defaults inside `retry` hold only once the step states one. */
function withNoRetries(field: FormField): FormField {
  if (field.name !== "retry" || field.shape.type !== "record") return field;
  const fields = field.shape.fields.map((each) => (each.name === "max" ? { ...each, default: 0 } : each));
  const help = "This step is behind an approval, so it is tried once. Set a maximum only if it is safe to repeat.";
  return { ...field, help, shape: { ...field.shape, fields } };
}

export function StepForm({ flow, node, kinds }: { flow: FlowEditing; node: GraphNode; kinds: FormKind[] }) {
  // A step whose kind is unknown still has the fields of every step.
  const fields =
    kinds.find(({ kind }) => kind === node.kind)?.fields ?? kinds[0]?.fields.filter(({ common }) => common) ?? [];
  const below = fields
    .filter(({ name }) => name !== "id" && name !== "kind")
    .map((field) => (node.tried_once ? withNoRetries(field) : field));

  function close() {
    focusStep(node.id);
    flow.select(null);
  }

  // A list has closed by the time that its key bubbles up, so what was open is noted on the way down.
  const wasCovered = useRef(false);
  useWindowEvent(
    "keydown",
    (event) => {
      if (event.key !== "Escape") return;
      // A dialog may have gone even by now, but is still on the key's path.
      wasCovered.current =
        event.composedPath().some((each) => each instanceof Element && each.role === "dialog") ||
        [...document.querySelectorAll(OPEN_ON_TOP)].some((each) => each.checkVisibility());
    },
    true,
  );
  useWindowEvent("keydown", ({ key, defaultPrevented }) => {
    if (key === "Escape" && !defaultPrevented && !wasCovered.current) close();
  });

  return (
    <>
      <StepHeader
        flow={flow}
        node={node}
        kinds={kinds}
        idShape={fields.find(({ name }) => name === "id")?.shape}
        onClose={close}
      />
      <GuardLine guards={flow.good?.graph?.guards} node={node} />
      <FormBody
        key={node.kind}
        entries={entriesOf(below.toSorted((a, b) => Number(a.common) - Number(b.common)))}
        folds={node.kind === "approval" ? { ...OF_APPROVALS, ...FOLDS } : FOLDS}
      />
    </>
  );
}
