import { IconCircleCheckFilled, IconCircleDashed } from "@tabler/icons-react";
import type { Analysis } from "@/api/editor";
import { Message } from "@/components/content/Message";
import { SEVERITIES } from "@/components/state/severities";
import { plural } from "@/lib/plural";
import classes from "./editor.module.css";

type Props = { analysis: Analysis | undefined; error: Error | null };

/** The outcome of checking the text, in a few words. */
export function AnalysisStatus(props: Props) {
  const { icon: Icon, tone, text } = verdictOf(props);
  return (
    <output className={classes.analysisStatus} data-tone={tone}>
      <Icon size={15} aria-hidden />
      <Message>{text}</Message>
    </output>
  );
}

/** A flow that has only just been begun is not yet wrong. */
export function lacksOnlySteps({ diagnostics, spec }: Analysis): boolean {
  return diagnostics.length === 1 && Array.isArray(spec.steps) && spec.steps.length === 0;
}

function verdictOf({ analysis, error }: Props) {
  if (error) return { ...SEVERITIES.warning, text: `Not checked. ${error.message}` };
  if (!analysis) return { icon: IconCircleDashed, tone: "neutral", text: "Checking…" };
  if (lacksOnlySteps(analysis)) return { icon: IconCircleDashed, tone: "neutral", text: "No steps yet" };
  const { diagnostics } = analysis;
  if (diagnostics.length === 0) return { icon: IconCircleCheckFilled, tone: "success", text: "No problems" };

  const errors = diagnostics.filter(({ severity }) => severity === "error").length;
  const warnings = diagnostics.length - errors;
  const text = [errors && plural(errors, "error"), warnings && plural(warnings, "warning")].filter(Boolean).join(", ");
  return { ...SEVERITIES[errors > 0 ? "error" : "warning"], text };
}
