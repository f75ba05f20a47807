import type { TablerIcon } from "@tabler/icons-react";
import type { Tone } from "@/components/state/looks";
import classes from "./content.module.css";

export function Tag({ children }: { children: string }) {
  return <span className={classes.tag}>{children}</span>;
}

/** How a thing stands. Unlike a tag, it is nothing that a person wrote. */
export function Mark({ icon: Icon, tone, children }: { icon: TablerIcon; tone?: Tone; children: string }) {
  return (
    <span className={classes.mark} data-mark={tone}>
      <Icon size={13} aria-hidden />
      {children}
    </span>
  );
}

export function Labels({ labels }: { labels: Record<string, string> }) {
  return Object.entries(labels).map(([name, value]) => <Tag key={name}>{value ? `${name}: ${value}` : name}</Tag>);
}
