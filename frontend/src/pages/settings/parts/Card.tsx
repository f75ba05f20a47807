import type { TablerIcon } from "@tabler/icons-react";
import type { ReactNode } from "react";
import { BoxedList } from "@/components/list/BoxedList";
import classes from "./parts.module.css";

export function Card({ children }: { children: ReactNode }) {
  return <BoxedList className={classes.card}>{children}</BoxedList>;
}

type RowProps = {
  /** An icon, or a name whose initial stands for a person. */
  emblem: TablerIcon | string;
  title: ReactNode;
  about?: ReactNode;
  /** Whether the thing shown is out of use: disabled, or expired. */
  faded?: boolean;
  below?: ReactNode;
  /** The row's controls. */
  children?: ReactNode;
};

export function CardRow({ emblem: Emblem, title, about, faded, below, children }: RowProps) {
  return (
    <li className={classes.row} data-faded={faded || undefined}>
      <span className={classes.emblem} aria-hidden>
        {typeof Emblem === "string" ? Emblem.charAt(0) : <Emblem size={15} />}
      </span>
      <div className={classes.words}>
        <div>{title}</div>
        {about && <small>{about}</small>}
      </div>
      <div className={classes.controls}>{children}</div>
      {below && <div className={classes.below}>{below}</div>}
    </li>
  );
}
