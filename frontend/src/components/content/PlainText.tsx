import classes from "./file.module.css";
import { Revealed } from "./Revealed";

export function PlainText({ children }: { children: string }) {
  return (
    <pre className={classes.text}>
      <Revealed>{children}</Revealed>
    </pre>
  );
}
