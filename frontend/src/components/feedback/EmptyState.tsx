import type { TablerIcon } from "@tabler/icons-react";
import type { ReactNode } from "react";
import type { Tone } from "@/components/state/looks";
import classes from "./feedback.module.css";

type Props = { icon: TablerIcon; tone?: Tone; title: string; children: ReactNode; action?: ReactNode };

export function EmptyState({ icon: Icon, tone = "neutral", title, children, action }: Props) {
  return (
    <div className={classes.placeholder} role={tone === "danger" ? "alert" : undefined}>
      <span className={classes.emblem} data-tone={tone}>
        <Icon size={22} aria-hidden />
      </span>
      <h2>{title}</h2>
      <p>{children}</p>
      {action}
    </div>
  );
}
