import { createContext, use } from "react";
import { type Analysis, type FieldDiagnostic, type Path, useFieldOffers } from "@/api/editor";
import type { Editing } from "@/components/editor/state/useEditing";
import { type Data, foreseen, startsWith, valueAt } from "./data";

/** A text as its forms see it. */
type Subject = {
  editing: Editing;
  /** The analysis that the forms show. */
  good: Analysis | undefined;
  /** Whether the text is broken, and `good` is of an older one. */
  stale: boolean;
};

/** A step of a flow as it will be once the waiting edits are made, and the ways to change what it needs. */
type Step = {
  id: string;
  data: Data;
  /** Takes away what this field, once added, stands in place of. */
  makeRoom: (path: Path) => void;
  connect: (need: string) => unknown;
  disconnect: (need: string) => unknown;
};

export type Form = ReturnType<typeof formOf>;

/** The fields of a step, or of the document. Every control reads and writes through it, and keeps no value. */
export function formOf({ editing, good, stale }: Subject, step?: Step) {
  const id = step?.id ?? null;
  const data = step?.data ?? foreseen({ metadata: good?.metadata, spec: good?.spec }, null, editing.waiting);
  const problems = good?.diagnostics.filter((problem) => problem.step === id) ?? [];

  return {
    editing,
    good,
    stale,
    step,
    readOnly: stale || editing.readOnlyReason !== null,
    get: (path: Path) => valueAt(data, path),
    /** Null removes the field. */
    set: (path: Path, value: unknown) => editing.queue.apply([{ op: "set", id, path, value }]),
    /** As `set`, for one of the values that a field passes through while someone types in it. */
    type: (path: Path, value: unknown) =>
      editing.queue.apply([{ op: "set", id, path, value }], { burst: JSON.stringify([id, path]) }),
    /** The problems at `path` or under it, except any that the fields at `shownElsewhere` show. */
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
  const { editing, good, stale, step } = useForm();
  const field = { source: good?.source ?? "", id: step?.id ?? null, path };
  return useFieldOffers(editing.collection, field, wanted && !stale).data;
}
