import type { ComponentProps } from "react";
import classes from "./file.module.css";

/** The console's own words in a FileCard, beside or in place of the file's. */
export function Remark(props: Omit<ComponentProps<"p">, "className">) {
  return <p className={classes.remark} {...props} />;
}
