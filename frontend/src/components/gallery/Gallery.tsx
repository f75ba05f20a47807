import type { TablerIcon } from "@tabler/icons-react";
import type { ReactNode } from "react";
import { Link } from "react-router";
import { ScrollPane } from "@/components/layout/ScrollPane";
import classes from "./gallery.module.css";

/** The ways to begin something new. */
export function Gallery({ title, children }: { title: string; children: ReactNode }) {
  return (
    <ScrollPane>
      <div className={classes.gallery}>
        <h2>{title}</h2>
        {children}
      </div>
    </ScrollPane>
  );
}

export function addressOf(template: { name: string }): string {
  return `?${new URLSearchParams({ from: template.name })}`;
}

type Props = { template: { name: string; description: string }; title: string; icon: TablerIcon; onClick?: () => void };

/** A link to the template or, with `onClick`, a button. */
export function TemplateCard({ template, title, icon: Icon, onClick }: Props) {
  const face = (
    <>
      <Icon size={20} aria-hidden />
      <strong>{title}</strong>
      <span>{template.description}</span>
    </>
  );
  return onClick ? (
    <button type="button" className={classes.card} onClick={onClick}>
      {face}
    </button>
  ) : (
    <Link to={addressOf(template)} className={classes.card}>
      {face}
    </Link>
  );
}
