import { LOOKS } from "@/components/state/looks";
import type { Piece } from "./axis";
import bar from "./bar.module.css";
import { PHASES } from "./bars";
import type { Row } from "./rows";
import classes from "./timeline.module.css";

/** What the looks on this timeline mean. */
export function Legend({ rows, axis }: { rows: Row[]; axis: Piece[] }) {
  const bars = rows.flatMap((row) => row.bars);
  return (
    <ul className={classes.legend} aria-label="Legend">
      {Object.entries(PHASES).map(([phase, label]) => {
        const alike = bars.filter((each) => each.phase === phase);
        const sample = alike.find(({ outcome }) => outcome === "Running") ?? alike[0];
        // Such a bar has its outcome's colour, and "Running" beside that would seem to mean a step that has ended.
        const isPast = phase === "running" && sample?.outcome !== "Running";
        return (
          sample && (
            <li key={phase}>
              <span className={bar.bar} data-phase={phase} data-tone={LOOKS[sample.outcome].tone} />
              {isPast ? "Ran" : label}
            </li>
          )
        );
      })}
      <li>
        <span className={classes.thread} />
        Critical path
      </li>
      {axis.some(({ compressed }) => compressed) && (
        <li>
          <span className={classes.fold} />
          Compressed wait
        </li>
      )}
    </ul>
  );
}
