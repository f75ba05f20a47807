import classes from "./content.module.css";

export function Tag({ children }: { children: string }) {
  return <span className={classes.tag}>{children}</span>;
}

export function Labels({ labels }: { labels: Record<string, string> }) {
  return Object.entries(labels).map(([name, value]) => <Tag key={name}>{value ? `${name}: ${value}` : name}</Tag>);
}
