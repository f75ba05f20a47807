import { IconX } from "@tabler/icons-react";
import { useEffect, useRef } from "react";
import { Message } from "@/components/content/Message";
import { IconButton } from "@/components/editor/IconButton";
import { Control, partsOf } from "./Control";
import { useForm } from "./context";
import type { Entry } from "./entries";
import { FieldProblems } from "./FieldProblems";
import { focusControl } from "./focus";
import classes from "./form.module.css";

type Props = { entry: Entry; isNew: boolean; onEnter: () => void; onRemove?: () => void };

/** A field's label, help, control and problems. */
export function Field({ entry: { field, path }, isNew, onEnter, onRemove }: Props) {
  const form = useForm();
  const body = useRef<HTMLDivElement>(null);
  const { label, shape } = field;
  const problems = form.problemsAt(path, partsOf(shape, path, form.get(path))).map((problem) =>
    // The server words this for someone who has the text before them, and no label or help.
    problem.code === "missing-field" && field.required && problem.path?.length === path.length
      ? { ...problem, message: "Required." }
      : problem,
  );

  useEffect(() => {
    if (isNew) focusControl(body.current);
  }, [isNew]);

  return (
    <div className={classes.field} data-shape={shape.type === "boolean" && shape.only ? "list" : shape.type}>
      <div className={classes.label}>
        <strong>{label}</strong>
        <small>
          <Message>{field.help}</Message>
        </small>
      </div>
      <div ref={body} className={classes.control} onFocusCapture={onEnter}>
        <Control shape={shape} path={path} label={label} essential={field.required} fallback={field.default} />
      </div>
      {onRemove && (
        <IconButton className={classes.remove} size="sm" icon={IconX} label={`Remove ${label}`} onClick={onRemove} />
      )}
      <FieldProblems problems={problems} />
    </div>
  );
}
