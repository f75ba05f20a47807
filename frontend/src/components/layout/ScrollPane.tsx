import type { ComponentProps } from "react";
import classes from "./layout.module.css";

/** Takes the height that is left, and scrolls within it. */
export function ScrollPane(props: Omit<ComponentProps<"div">, "className">) {
  return <div className={classes.scroll} {...props} />;
}
