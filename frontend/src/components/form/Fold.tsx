import { IconChevronRight } from "@tabler/icons-react";
import { type ReactNode, useLayoutEffect, useRef } from "react";
import classes from "./form.module.css";

type Props = {
  title: string;
  /** What is inside, shown while it is folded. */
  note: string;
  /** How many reasons there are to show the inside, such as values and problems. */
  reasons: number;
  children: ReactNode;
};

/** It opens at each new reason. Only a person folds it, so that no field vanishes while it is being emptied. */
export function Fold({ title, note, reasons, children }: Props) {
  const details = useRef<HTMLDetailsElement>(null);
  const known = useRef(0);
  useLayoutEffect(() => {
    if (details.current && reasons > known.current) details.current.open = true;
    known.current = reasons;
  }, [reasons]);

  return (
    <details ref={details} className={classes.fold}>
      <summary>
        <IconChevronRight size={14} aria-hidden />
        <strong>{title}</strong>
        <small>{note}</small>
      </summary>
      <div>{children}</div>
    </details>
  );
}
