import type { ReactNode } from "react";
import classes from "./layout.module.css";

export function Toolbar({ children }: { children: ReactNode }) {
  return <div className={classes.toolbar}>{children}</div>;
}
