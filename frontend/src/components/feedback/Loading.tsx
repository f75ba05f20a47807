import { Skeleton } from "@mantine/core";
import classes from "./feedback.module.css";

export function Loading() {
  return (
    <div className={classes.loading} role="status" aria-label="Loading">
      {["40%", "70%", "55%"].map((width) => (
        <Skeleton key={width} height={14} width={width} maw={480} />
      ))}
    </div>
  );
}
