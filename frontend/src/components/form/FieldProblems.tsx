import { Anchor } from "@mantine/core";
import type { FieldDiagnostic } from "@/api/editor";
import { Message } from "@/components/content/Message";
import { useRemedies } from "@/components/editor/useRemedies";
import { SEVERITIES } from "@/components/state/severities";
import { useForm } from "./context";
import classes from "./form.module.css";

export function FieldProblems({ problems }: { problems: FieldDiagnostic[] }) {
  const { editing, good, readOnly } = useForm();
  const remediesFor = useRemedies(editing);
  const mendable = !readOnly && good?.source === editing.source && editing.waiting.length === 0;

  return problems.map((problem) => {
    const { severity, message, line, column } = problem;
    const { icon: Icon, tone } = SEVERITIES[severity];
    return (
      <p key={`${line}:${column}:${message}`} className={classes.problem} data-tone={tone}>
        <Icon size={14} role="img" aria-label={severity} />
        <span>
          <Message>{message}</Message>
          {mendable &&
            remediesFor(problem, good).map(({ title, apply }) => (
              <Anchor key={title} component="button" inherit onClick={apply}>
                <Message>{title}</Message>
              </Anchor>
            ))}
        </span>
      </p>
    );
  });
}
