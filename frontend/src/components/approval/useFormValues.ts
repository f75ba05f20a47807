import { useState } from "react";
import type { Approval } from "@/api/types";
import { standingApprovals } from "./tally";
import type { Answer } from "./useAnswer";

export type FormValues = ReturnType<typeof useFormValues>;

/**
 * The values of a request's form. A quorum approves one set, so they start as those of the first approval.
 * If that arrives while the form is on screen, they stay until the person has seen the difference.
 */
export function useFormValues(approval: Approval, answer: Answer) {
  const [precedent] = standingApprovals(approval);
  const [initial] = useState(
    () => precedent?.fields ?? Object.fromEntries(approval.fields.map((field) => [field.name, field.default ?? ""])),
  );
  const values = answer.typed?.fields ?? initial;
  const setValues = (fields: Record<string, string>) => answer.change({ fields });
  const disagrees = Object.entries(precedent?.fields ?? {}).some(([name, value]) => values[name] !== value);
  return { values, setValues, precedent, disagrees };
}
