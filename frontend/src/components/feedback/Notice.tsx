import { IconAlertTriangle, IconInfoCircle, type TablerIcon } from "@tabler/icons-react";
import type { ReactNode } from "react";
import { Message } from "@/components/content/Message";
import type { Tone } from "@/components/state/looks";
import classes from "./feedback.module.css";

type Props = {
  tone?: Tone;
  icon?: TablerIcon;
  /** Whether it spans its container from edge to edge. */
  banner?: boolean;
  actions?: ReactNode;
  children: ReactNode;
};

export function Notice({ tone = "neutral", icon, banner, actions, children }: Props) {
  const Icon = icon ?? (tone === "danger" ? IconAlertTriangle : IconInfoCircle);
  return (
    <div className={classes.notice} data-tone={tone} data-banner={banner} role={tone === "danger" ? "alert" : "status"}>
      <div className={classes.message}>
        <Icon size={16} aria-hidden />
        <div>{children}</div>
      </div>
      {actions}
    </div>
  );
}

/** Why an action failed, if it did. */
export function FailureNotice({ error }: { error: Error | null }) {
  return (
    error && (
      <Notice tone="danger">
        <Message>{error.message}</Message>
      </Notice>
    )
  );
}
