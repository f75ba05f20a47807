import { createContext, use } from "react";
import { type FieldDiagnostic, type Path, useFieldOffers } from "@/api/editor";
import { foreseen, startsWith, valueAt } from "../data";
import type { FlowEditing } from "../useFlowEditing";

export type Form = ReturnType<typeof formOf>;

/** The fields of the step `id`, or of the flow. Every control reads and writes through it, and keeps no value. */
export function formOf(flow: FlowEditing, id: string | null) {
  const { good, editing } = flow;
  const known = id === null ? { metadata: good?.metadata, spec: good?.spec } : flow.dataOf(id);
  const data = foreseen(known, id, editing.waiting);
  const problems = good?.diagnostics.filter(({ step }) => step === id) ?? [];

  return {
    flow,
    id,
    readOnly: flow.blocked !== null,
    get: (path: Path) => valueAt(data, path),
    /** Null removes the field. */
    set: (path: Path, value: unknown) => editing.queue.apply([{ op: "set", id, path, value }]),
    /** As `set`, for one of the values that a field passes through while someone types in it. */
    type: (path: Path, value: unknown) =>
      editing.queue.apply([{ op: "set", id, path, value }], { burst: JSON.stringify([id, path]) }),
    /** Those at `path` or under it, but for any that the fields at `shownElsewhere` show. */
    problemsAt: (path: Path, shownElsewhere: Path[] = []): FieldDiagnostic[] =>
      problems.filter(
        ({ path: at }) => startsWith(at ?? [], path) && !shownElsewhere.some((other) => startsWith(at ?? [], other)),
      ),
  };
}

export const FormContext = createContext<Form | null>(null);

export function useForm(): Form {
  const form = use(FormContext);
  if (!form) throw new Error("useForm is used outside a form.");
  return form;
}

/** What the server offers for a field. It is asked only while they are `wanted`. */
export function useOffers(path: Path, wanted: boolean) {
  const { flow, id } = useForm();
  return useFieldOffers({ source: flow.good?.source ?? "", id, path }, wanted && !flow.stale).data;
}
