import classes from "./content.module.css";

export function CodeBlock({ children }: { children: string }) {
  return <pre className={classes.code}>{children}</pre>;
}
