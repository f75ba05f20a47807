import type { ExecutionSummary } from "@/api/types";

/** Who or what started an execution. */
export function Starter({ of: { started_by, trigger } }: { of: Pick<ExecutionSummary, "started_by" | "trigger"> }) {
  if (!trigger) return started_by;
  return (
    <span title={`The ${trigger.kind} ${trigger.name}, in a version that ${started_by} saved`}>
      {trigger.kind === "webhook" ? `webhook ${trigger.name}` : "schedule"}
    </span>
  );
}
