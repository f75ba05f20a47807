import type { TablerIcon } from "@tabler/icons-react";
import type { ReactNode } from "react";
import { Link, useLocation } from "react-router";
import { ScrollPane } from "@/components/layout/ScrollPane";
import classes from "./gallery.module.css";

/** The ways to begin something new. */
export function Gallery({ children }: { children: ReactNode }) {
  return (
    <ScrollPane>
      <div className={classes.gallery}>{children}</div>
    </ScrollPane>
  );
}

export function Shelf({ title, children }: { title: string; children: ReactNode }) {
  return (
    <section className={classes.shelf}>
      <h2>{title}</h2>
      {children}
    </section>
  );
}

export function addressOf(template: { name: string }, search = ""): string {
  return `?${new URLSearchParams({ ...Object.fromEntries(new URLSearchParams(search)), from: template.name })}`;
}

type Props = { template: { name: string; description: string }; title: string; icon: TablerIcon; onClick?: () => void };

/** A link to the template or, with `onClick`, a button. */
export function TemplateCard({ template, title, icon: Icon, onClick }: Props) {
  const { search } = useLocation();
  const face = (
    <>
      <Icon size={18} aria-hidden />
      <strong>{title}</strong>
      <span>{template.description}</span>
    </>
  );
  return onClick ? (
    <button type="button" className={classes.card} onClick={onClick}>
      {face}
    </button>
  ) : (
    <Link to={addressOf(template, search)} className={classes.card}>
      {face}
    </Link>
  );
}
