import { Button } from "@mantine/core";
import { IconAlertTriangleFilled, IconCircleXFilled, IconWand } from "@tabler/icons-react";
import { rewriteFile } from "@/api/bundles";
import type { FieldDiagnostic } from "@/api/editor";
import type { Fix } from "@/api/types";
import { Message } from "@/components/content/Message";
import classes from "./editor.module.css";
import type { Editing } from "./state/useEditing";
import { withFix } from "./text/sourceText";
import { lacksOnlySteps } from "./Verdict";

type Props = { editing: Editing; onReveal: (problem: FieldDiagnostic) => void };

/** With its folder, since many flows are called flow.toml. */
function shortPath(path: string): string {
  return path.split("/").slice(-2).join("/");
}

export function Problems({ editing: { analysis, source, readOnlyReason, write }, onReveal }: Props) {
  if (!analysis?.diagnostics.length || lacksOnlySteps(analysis)) return null;
  // A fix for older text could land in the wrong place.
  const current = analysis.source === source;

  function mend(problem: FieldDiagnostic, fix: Fix) {
    // The button goes with its problem, so the focus needs another place.
    onReveal(problem);
    write(rewriteFile(source, fix.file, (text) => withFix(text, fix)));
  }

  return (
    <ul className={classes.problems} aria-label="Problems" aria-busy={!current}>
      {analysis.diagnostics.map((problem) => {
        const { severity, file, line, column, message, code, fix } = problem;
        const Icon = severity === "error" ? IconCircleXFilled : IconAlertTriangleFilled;
        return (
          <li key={`${file}:${line}:${column}:${message}`} data-tone={severity === "error" ? "danger" : "attention"}>
            <button type="button" className={classes.problem} onClick={() => onReveal(problem)}>
              <Icon size={15} role="img" aria-label={severity} />
              <small title={file}>{`${file && `${shortPath(file)} `}${line}:${column}`}</small>
              <span>
                <Message>{message}</Message> <small>{code}</small>
              </span>
            </button>
            {fix && !readOnlyReason && (
              <Button
                variant="default"
                size="compact-xs"
                leftSection={<IconWand size={13} aria-hidden />}
                disabled={!current}
                onClick={() => mend(problem, fix)}
              >
                <Message>{fix.title}</Message>
              </Button>
            )}
          </li>
        );
      })}
    </ul>
  );
}
