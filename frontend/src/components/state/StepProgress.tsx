import { Tooltip } from "@mantine/core";
import type { State } from "@/api/types";
import { LOOKS } from "./looks";
import classes from "./state.module.css";

const ORDER: State[] = ["Succeeded", "Failed", "Running", "Waiting", "Skipped", "Cancelled", "Pending"];

/** A bar of an execution's steps, by state. */
export function StepProgress({ counts }: { counts: Record<string, number> }) {
  const present = ORDER.filter((state) => counts[state]);
  const summary = present.map((state) => `${counts[state]} ${state.toLowerCase()}`).join(", ");
  return (
    <Tooltip label={summary}>
      <div className={classes.bar} role="img" aria-label={summary}>
        {present.map((state) => (
          <span key={state} data-tone={LOOKS[state].tone} style={{ flexGrow: counts[state] }} />
        ))}
      </div>
    </Tooltip>
  );
}
