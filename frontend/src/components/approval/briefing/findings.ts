import type { Briefing, Execution, State } from "@/api/types";
import { stepsBefore } from "@/lib/steps";

/** A step as it stood when a request was made. */
export type Finding = {
  step: string;
  attempt?: number;
  state: State;
  words: string;
  hasAnswer?: boolean;
  outputs: Record<string, string>;
  jsonBytes?: number | null;
  /** The step's own request, if the step is an approval. */
  request?: string;
};

export function findingsBefore(execution: Execution, approval: string, evidence: Briefing["evidence"]): Finding[] {
  return stepsBefore(execution.graph.nodes, approval).map(({ id, kind, description }): Finding => {
    const step = execution.steps[id];
    const found = evidence.find((each) => each.step === id);
    if (!found) {
      // Why it was skipped is still on record, unless a later round has run it.
      const why = step?.state === "Skipped" ? step.reason : "";
      return { step: id, state: "Skipped", words: `Skipped. ${why}`, outputs: {} };
    }

    const { state = "Pending", reason, result, json_bytes } = step?.attempts.find(({ n }) => n === found.attempt) ?? {};
    const finding = { step: id, attempt: found.attempt, state, words: reason || description, outputs: found.outputs };
    if (kind === "approval") return { ...finding, outputs: formOf(found.outputs), request: found.name };

    // A model that returns a result has its summary as its answer, and the reason is only the start of that.
    const isModel = execution.receipts.some((receipt) => receipt.step === id && receipt.model);
    const repeatsAnswer = found.has_answer && isModel && result?.summary;
    return {
      ...finding,
      jsonBytes: json_bytes,
      hasAnswer: found.has_answer,
      words: repeatsAnswer ? description : finding.words,
    };
  });
}

/** The reason already says who decided. */
function formOf(outputs: Record<string, string>): Record<string, string> {
  const isWorthShowing = ([key, value]: [string, string]) => key !== "decided_by" && (key !== "comment" || value);
  return Object.fromEntries(Object.entries(outputs).filter(isWorthShowing));
}

export function isBare({ state, words, hasAnswer, outputs, jsonBytes }: Finding): boolean {
  return state === "Succeeded" && !words && !hasAnswer && !jsonBytes && Object.keys(outputs).length === 0;
}
