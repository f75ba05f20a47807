import type { Schedule } from "@/api/types";
import { formatExact } from "@/lib/time";
import classes from "./NextTimes.module.css";

/** A schedule's next times on its own clock. The reader's is in the tooltip. */
export function NextTimes({ schedule: { next, timezone }, most }: { schedule: Schedule; most?: number }) {
  const format = formatIn(timezone, next.at(-1));
  return (
    <ol className={classes.times} aria-label="Next times">
      {next.slice(0, most).map((at) => (
        <li key={at}>
          <time dateTime={at} title={formatExact(at)}>
            {format.format(new Date(at))}
          </time>
        </li>
      ))}
    </ol>
  );
}

function formatIn(timeZone: string, last = ""): Intl.DateTimeFormat {
  const isFar = Date.parse(last) - Date.now() > 300 * 24 * 3600 * 1000;
  const day = { weekday: "short", day: "numeric", month: "short", year: isFar ? "numeric" : undefined } as const;
  const parts = { ...day, hour: "2-digit", minute: "2-digit", hourCycle: "h23" } as const;
  try {
    return new Intl.DateTimeFormat(undefined, { ...parts, timeZone });
  } catch {
    // The zone is newer than this browser.
    return new Intl.DateTimeFormat(undefined, { ...parts, timeZoneName: "short" });
  }
}
