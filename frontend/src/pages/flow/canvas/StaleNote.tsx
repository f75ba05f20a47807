import { IconAlertTriangleFilled } from "@tabler/icons-react";
import classes from "./canvas.module.css";

export function StaleNote() {
  return (
    <p className={classes.stale} role="status" data-tone="attention">
      <IconAlertTriangleFilled size={14} aria-hidden />
      The text has an error. This is its last good graph.
    </p>
  );
}
