import type { ExecutionSummary } from "@/api/types";

/** Who or what started an execution. */
export function Starter({ of: { started_by, trigger } }: { of: Pick<ExecutionSummary, "started_by" | "trigger"> }) {
  if (!trigger) return started_by;
  return (
    <span title={`The ${trigger.kind} ${trigger.name}, whose starter is ${started_by}`}>
      {trigger.kind === "webhook" ? `webhook ${trigger.name}` : "schedule"}
    </span>
  );
}
