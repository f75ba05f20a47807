import { Anchor } from "@mantine/core";
import { IconAlertTriangleFilled, IconCircleXFilled } from "@tabler/icons-react";
import type { FieldDiagnostic } from "@/api/editor";
import { Message } from "@/components/content/Message";
import { withFix } from "@/components/editor/text/sourceText";
import { useForm } from "./context";
import classes from "./form.module.css";

export function FieldProblems({ problems }: { problems: FieldDiagnostic[] }) {
  const { editing, good, readOnly, set } = useForm();
  const { source, write } = editing;
  const mendable = !readOnly && good?.source === source;

  return problems.map(({ severity, code, message, line, column, path, fix }) => {
    const Icon = severity === "error" ? IconCircleXFilled : IconAlertTriangleFilled;
    return (
      <p
        key={`${line}:${column}:${message}`}
        className={classes.problem}
        data-tone={severity === "error" ? "danger" : "attention"}
      >
        <Icon size={14} role="img" aria-label={severity} />
        <span>
          <Message>{message}</Message>
          {mendable && fix && (
            <Anchor component="button" inherit onClick={() => write(withFix(source, fix))}>
              <Message>{fix.title}</Message>
            </Anchor>
          )}
          {/* No control stands for a field that the language lacks. */}
          {mendable && code === "unknown-field" && path && (
            <Anchor component="button" inherit onClick={() => set(path, null)}>
              Remove it
            </Anchor>
          )}
        </span>
      </p>
    );
  });
}
