import type { HTMLAttributes } from "react";
import classes from "./list.module.css";

/** A list in a rounded frame, with a line between its items. */
export function BoxedList({ ordered, className = "", ...props }: HTMLAttributes<HTMLElement> & { ordered?: boolean }) {
  const List = ordered ? "ol" : "ul";
  return <List className={`${classes.boxed} ${className}`} {...props} />;
}
