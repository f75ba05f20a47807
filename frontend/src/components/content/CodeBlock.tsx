import classes from "./content.module.css";
import { Revealed } from "./Revealed";

export function CodeBlock({ children }: { children: string }) {
  return (
    <pre className={classes.code}>
      <Revealed>{children}</Revealed>
    </pre>
  );
}
