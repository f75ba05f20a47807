import classes from "./content.module.css";
import { Revealed } from "./Revealed";
import { tabIndexFor } from "./scrolling";

export function CodeBlock({ children }: { children: string }) {
  return (
    <pre className={classes.code} tabIndex={tabIndexFor(children)}>
      <Revealed>{children}</Revealed>
    </pre>
  );
}
