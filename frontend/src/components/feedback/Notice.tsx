import { IconAlertTriangle, IconCheck, IconInfoCircle, type TablerIcon } from "@tabler/icons-react";
import { Children, type ReactNode } from "react";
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

const ICONS: Partial<Record<Tone, TablerIcon>> = { danger: IconAlertTriangle, success: IconCheck };

/** A notice's text is shown as a message, with `names` in backticks. */
export function Notice({ tone = "neutral", icon, banner, actions, children }: Props) {
  const Icon = icon ?? ICONS[tone] ?? IconInfoCircle;
  return (
    <div className={classes.notice} data-tone={tone} data-banner={banner} role={tone === "danger" ? "alert" : "status"}>
      <div className={classes.message}>
        <Icon size={16} aria-hidden />
        <div>{Children.map(children, (child) => (typeof child === "string" ? <Message>{child}</Message> : child))}</div>
      </div>
      {actions}
    </div>
  );
}

/** Why an action failed, if it did. */
export function FailureNotice({ error }: { error: Error | null }) {
  return error && <Notice tone="danger">{error.message}</Notice>;
}
