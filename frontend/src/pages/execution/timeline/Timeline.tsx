import { useElementSize } from "@mantine/hooks";
import type { Execution } from "@/api/types";
import { Backdrop } from "./Backdrop";
import { ItemRow, PagerRow } from "./ItemRows";
import { Legend } from "./Legend";
import { Ruler } from "./Ruler";
import { StepRow } from "./StepRow";
import { ticksOf } from "./ticks";
import classes from "./timeline.module.css";
import { useTimeline } from "./useTimeline";

const TICK_LABEL_PX = 64;

type Props = { execution: Execution; selected: string | undefined; onSelect: (step: string, attempt?: number) => void };

/** One row a step and one bar an attempt, on a shared axis. */
export function Timeline({ execution, selected, onSelect }: Props) {
  const { rows, path, axis, end, restarts, folding } = useTimeline(execution);
  const ruler = useElementSize<HTMLDivElement>();
  const ticks = ruler.width > 0 ? ticksOf(axis, TICK_LABEL_PX / ruler.width) : [];

  return (
    <section className={classes.timeline} aria-label="Timeline">
      <Ruler ref={ruler.ref} width={ruler.width} axis={axis} ticks={ticks} restarts={restarts} />
      <div className={classes.chart}>
        <Backdrop axis={axis} ticks={ticks} restarts={restarts} path={path} rows={rows} />
        <ol>
          {rows.map((row) => {
            if (row.kind === "pager") return <PagerRow key={row.key} row={row} folding={folding} />;
            if (row.kind === "item") return <ItemRow key={row.key} row={row} axis={axis} end={end} folding={folding} />;
            return (
              <StepRow
                key={row.key}
                row={row}
                axis={axis}
                end={end}
                path={row.depth === 0 ? path : []}
                selected={row.depth === 0 && row.node.id === selected}
                folding={folding}
                onSelect={onSelect}
              />
            );
          })}
        </ol>
      </div>
      <Legend rows={rows} axis={axis} />
    </section>
  );
}
