import { Group } from "@mantine/core";
import { IconArrowLeft, IconChevronRight } from "@tabler/icons-react";
import type { ReactNode } from "react";
import { Link } from "react-router";
import { useInboxCount } from "@/api/approvals";
import classes from "./layout.module.css";

type Props = {
  title: string;
  parent?: { label: string; to: string };
  badge?: ReactNode;
  /** The page's actions. */
  children?: ReactNode;
};

/** The top of every page in a workspace. It names the browser's tab too. */
export function PageHeader({ title, parent, badge, children }: Props) {
  const waiting = useInboxCount();
  return (
    <header className={classes.header}>
      <title>{`${waiting ? `(${waiting}) ` : ""}${title} · Sayso`}</title>
      <div className={classes.trail}>
        {parent && (
          <>
            <Link to={parent.to} aria-label={parent.label}>
              <IconArrowLeft size={18} className="mantine-hidden-from-sm" aria-hidden />
              <span className="mantine-visible-from-sm">{parent.label}</span>
            </Link>
            <IconChevronRight size={14} className="mantine-visible-from-sm" aria-hidden />
          </>
        )}
        <h1>{title}</h1>
        {badge}
      </div>
      {children && <Group gap={8}>{children}</Group>}
    </header>
  );
}
