import { Button } from "@mantine/core";
import { IconWand } from "@tabler/icons-react";
import type { FieldDiagnostic } from "@/api/editor";
import { Message } from "@/components/content/Message";
import { SEVERITIES } from "@/components/state/severities";
import { lacksOnlySteps } from "./AnalysisStatus";
import classes from "./editor.module.css";
import type { Editing } from "./state/useEditing";
import { useRemedies } from "./useRemedies";

type Props = { editing: Editing; onReveal: (problem: FieldDiagnostic) => void };

/** The file's name with its folder, since many flows are called flow.toml. */
function shortPath(path: string): string {
  return path.split("/").slice(-2).join("/");
}

export function Problems({ editing, onReveal }: Props) {
  const { analysis, source, readOnlyReason, waiting } = editing;
  const remediesFor = useRemedies(editing);
  if (!analysis?.diagnostics.length || lacksOnlySteps(analysis)) return null;
  // A fix for older text could land in the wrong place.
  const current = analysis.source === source && waiting.length === 0;

  function mend(problem: FieldDiagnostic, apply: () => void) {
    // The button goes with its problem, so the focus needs another place.
    onReveal(problem);
    apply();
  }

  return (
    <ul className={classes.problems} aria-label="Problems" aria-busy={!current}>
      {analysis.diagnostics.map((problem) => {
        const { severity, file, line, column, message, code } = problem;
        const [remedy] = readOnlyReason ? [] : remediesFor(problem, analysis);
        const { icon: Icon, tone } = SEVERITIES[severity];
        return (
          <li key={`${file}:${line}:${column}:${message}`} data-tone={tone}>
            <button type="button" className={classes.problem} onClick={() => onReveal(problem)}>
              <Icon size={15} role="img" aria-label={severity} />
              <small title={file}>{`${file && `${shortPath(file)} `}${line}:${column}`}</small>
              <span>
                <Message>{message}</Message> <small>{code}</small>
              </span>
            </button>
            {remedy && (
              <Button
                variant="default"
                size="compact-xs"
                leftSection={<IconWand size={13} aria-hidden />}
                disabled={!current}
                onClick={() => mend(problem, remedy.apply)}
              >
                <Message>{remedy.title}</Message>
              </Button>
            )}
          </li>
        );
      })}
    </ul>
  );
}
