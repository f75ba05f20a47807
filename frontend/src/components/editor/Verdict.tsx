import {
  IconAlertTriangleFilled,
  IconCircleCheckFilled,
  IconCircleDashed,
  IconCircleXFilled,
} from "@tabler/icons-react";
import type { Diagnostic } from "@/api/types";
import { plural } from "@/lib/plural";
import classes from "./editor.module.css";

type Props = { diagnostics: Diagnostic[] | undefined; error: Error | null };

/** The outcome of checking the text, in a few words. */
export function Verdict(props: Props) {
  const { icon: Icon, tone, text } = verdictOf(props);
  return (
    <output className={classes.verdict} data-tone={tone}>
      <Icon size={15} aria-hidden />
      {text}
    </output>
  );
}

function verdictOf({ diagnostics, error }: Props) {
  if (error) return { icon: IconAlertTriangleFilled, tone: "attention", text: `Not checked. ${error.message}` };
  if (!diagnostics) return { icon: IconCircleDashed, tone: "neutral", text: "Checking…" };
  if (diagnostics.length === 0) return { icon: IconCircleCheckFilled, tone: "success", text: "No problems" };

  const errors = diagnostics.filter(({ severity }) => severity === "error").length;
  const warnings = diagnostics.length - errors;
  const text = [errors && plural(errors, "error"), warnings && plural(warnings, "warning")].filter(Boolean).join(", ");
  return errors > 0
    ? { icon: IconCircleXFilled, tone: "danger", text }
    : { icon: IconAlertTriangleFilled, tone: "attention", text };
}
