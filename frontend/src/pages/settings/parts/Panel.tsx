import type { ReactNode } from "react";
import classes from "./parts.module.css";

type Props = { title: string; about: ReactNode; action?: ReactNode; children: ReactNode };

/** One subject of a tab: what it is, its main action, and what there is of it. */
export function Panel({ title, about, action, children }: Props) {
  return (
    <section className={classes.panel} aria-label={title}>
      <header>
        <h2>{title}</h2>
        {action}
        <p>{about}</p>
      </header>
      {children}
    </section>
  );
}
