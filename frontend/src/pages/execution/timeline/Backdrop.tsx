import { type Piece, placeOf } from "./axis";
import type { Leg } from "./criticalPath";
import { between } from "./placing";
import type { Row } from "./rows";
import type { Tick } from "./ticks";
import classes from "./timeline.module.css";

type Props = { axis: Piece[]; ticks: Tick[]; restarts: number[]; path: Leg[]; rows: Row[] };

/** What lies behind the bars: the grid, the compressed waits, the rounds, and the thread of the critical path. */
export function Backdrop({ axis, ticks, restarts, path, rows }: Props) {
  const thread = path.map(({ step, from, to }, index) => {
    const y = rows.findIndex((row) => row.kind === "step" && row.depth === 0 && row.node.id === step) + 0.5;
    const x = placeOf(axis, from);
    return `${index === 0 ? `M ${x} ${y}` : `H ${x} V ${y}`} H ${placeOf(axis, to)}`;
  });

  return (
    <div className={classes.backdrop} aria-hidden>
      {ticks.map(({ place, since, offset }) => (
        <div key={since + offset} className={classes.gridLine} style={between(place)} />
      ))}
      {axis.map(
        ({ from, left, right, compressed }) =>
          compressed && <div key={from} className={classes.fold} style={between(left, right)} />,
      )}
      {restarts.map((time) => (
        <div key={time} className={classes.restart} style={between(placeOf(axis, time))} />
      ))}
      <svg viewBox={`0 0 1 ${rows.length}`} preserveAspectRatio="none" role="presentation">
        <path d={thread.join(" ")} />
      </svg>
    </div>
  );
}
