import classes from "./content.module.css";
import { Revealed } from "./Revealed";

/** Someone's own words, with their line breaks; nothing if there are none. */
export function Prose({ children }: { children: string }) {
  return (
    children && (
      <p className={classes.prose}>
        <Revealed>{children}</Revealed>
      </p>
    )
  );
}
