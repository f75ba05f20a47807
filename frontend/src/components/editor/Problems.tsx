import { Button } from "@mantine/core";
import { IconAlertTriangleFilled, IconCircleXFilled, IconWand } from "@tabler/icons-react";
import type { Diagnostic, Fix } from "@/api/types";
import { Message } from "@/components/content/Message";
import classes from "./editor.module.css";

type Props = {
  diagnostics: Diagnostic[];
  /** Whether they belong to the text as it is now. A fix for older text could land in the wrong place. */
  current: boolean;
  onReveal: (problem: Diagnostic) => void;
  onFix?: (fix: Fix) => void;
};

export function Problems({ diagnostics, current, onReveal, onFix }: Props) {
  if (diagnostics.length === 0) return null;
  return (
    <ul className={classes.problems} aria-label="Problems" aria-busy={!current}>
      {diagnostics.map((problem) => {
        const { severity, line, column, message, code, fix } = problem;
        const Icon = severity === "error" ? IconCircleXFilled : IconAlertTriangleFilled;
        return (
          <li key={`${line}:${column}:${message}`} data-tone={severity === "error" ? "danger" : "attention"}>
            <button type="button" className={classes.problem} onClick={() => onReveal(problem)}>
              <Icon size={15} role="img" aria-label={severity} />
              <small>{`${line}:${column}`}</small>
              <span>
                <Message>{message}</Message> <small>{code}</small>
              </span>
            </button>
            {fix && onFix && (
              <Button
                variant="default"
                size="compact-xs"
                leftSection={<IconWand size={13} aria-hidden />}
                disabled={!current}
                onClick={() => onFix(fix)}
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
