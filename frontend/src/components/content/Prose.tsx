import classes from "./content.module.css";

/** Someone's own words, with their line breaks; nothing if there are none. */
export function Prose({ children }: { children: string }) {
  return children && <p className={classes.prose}>{children}</p>;
}
