import type { Ref } from "react";
import { formatDuration } from "@/lib/time";
import { type Piece, placeOf } from "./axis";
import { between } from "./placing";
import type { Tick } from "./ticks";
import classes from "./timeline.module.css";

const clock = new Intl.DateTimeFormat(undefined, { timeStyle: "medium", hourCycle: "h23" });

const DIGIT_PX = 7;

type Props = { ref: Ref<HTMLDivElement>; width: number; axis: Piece[]; ticks: Tick[]; restarts: number[] };

/** The scale: the time of day wherever work resumes and the time since, each compressed wait, and the rounds. */
export function Ruler({ ref, width, axis, ticks, restarts }: Props) {
  const rounds = restarts.length > 0 ? [0, ...restarts.map((time) => placeOf(axis, time))] : [];
  return (
    <div className={classes.ruler}>
      {rounds.length > 0 && (
        <div className={classes.rounds}>
          {rounds.map((left, index) => (
            // biome-ignore lint/suspicious/noArrayIndexKey: the index is the round's number
            <span key={index} style={between(left, rounds[index + 1] ?? 1)}>
              Round {index + 1}
            </span>
          ))}
        </div>
      )}
      <div ref={ref} className={classes.scale} aria-hidden>
        {ticks.map(({ place, since, offset }) => (
          <span key={since + offset} style={between(place)}>
            {offset === 0 ? clock.format(since) : `+${formatOffset(offset)}`}
          </span>
        ))}
        {axis.map(({ from, to, left, right, compressed }) => {
          const [label = ""] = formatDuration(to - from).split(" ");
          return (
            compressed && (
              <div key={from} className={classes.fold} style={between(left, right)}>
                {label.length * DIGIT_PX <= (right - left) * width && label}
              </div>
            )
          );
        })}
      </div>
    </div>
  );
}

/** Ticks can be less than a second apart, which formatDuration would round away. */
function formatOffset(ms: number): string {
  return ms % 1000 === 0 ? formatDuration(ms) : `${ms / 1000}s`;
}
