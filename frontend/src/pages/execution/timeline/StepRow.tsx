import { useNavigate } from "react-router";
import { HandlerBadge } from "@/components/ControlBadges";
import { Message } from "@/components/content/Message";
import { stepState } from "@/components/state/looks";
import { StateIcon } from "@/components/state/StateIcon";
import { Duration } from "@/components/Time";
import { timedAttempt } from "@/lib/steps";
import { useWorkspace } from "@/workspace";
import { AttemptBar } from "./AttemptBar";
import type { Piece } from "./axis";
import type { Leg } from "./criticalPath";
import { FoldButton, INDENT } from "./FoldButton";
import { RowName } from "./RowName";
import type { StepRow as Row } from "./rows";
import classes from "./timeline.module.css";
import { type Folding, listName } from "./useFolding";

function bringIntoView(row: HTMLElement | null) {
  row?.scrollIntoView({ block: "nearest" });
}

type Props = {
  row: Row;
  axis: Piece[];
  end: number;
  path: Leg[];
  selected: boolean;
  folding: Folding;
  onSelect: (step: string, attempt?: number) => void;
};

export function StepRow({ row, axis, end, path, selected, folding, onSelect }: Props) {
  const { execution, node, depth, bars, explanation } = row;
  const { paths } = useWorkspace();
  const navigate = useNavigate();
  const step = execution.steps[node.id];
  const state = step ? stepState(step) : "Pending";
  const attempts = step?.attempts ?? [];
  const last = attempts.at(-1);
  const timed = timedAttempt(step);

  // A child's step opens on the child's own page.
  const open = (attempt?: number) =>
    depth === 0 ? onSelect(node.id, attempt) : navigate(paths.step(execution.metadata.name, node.id, attempt));

  return (
    <li
      ref={selected ? bringIntoView : undefined}
      className={classes.row}
      aria-current={selected || undefined}
      data-idle={!last || undefined}
    >
      <div className={classes.label} style={{ marginLeft: depth * INDENT }}>
        <StateIcon state={state} decorative />
        <button type="button" aria-label={`${node.id}: ${state}`} onClick={() => open()}>
          <RowName name={node.id} />
        </button>
        <HandlerBadge node={node} />
        {node.kind === "flow" && last?.name && (
          <FoldButton label={`Steps of ${node.id}`} name={last.name} folding={folding} />
        )}
        {last?.items && (
          <FoldButton
            label={`Items of ${node.id}`}
            name={listName(execution.metadata.name, node.id)}
            folding={folding}
          />
        )}
        <small title={attempts.length > 1 ? `The last of ${attempts.length} attempts` : undefined}>
          {timed && <Duration of={timed} />}
        </small>
      </div>
      <div className={classes.track}>
        {bars.map((bar) => (
          <AttemptBar
            key={`${bar.attempt} ${bar.phase} ${bar.from}`}
            bar={bar}
            axis={axis}
            end={end}
            critical={path.some(({ step, attempt }) => step === node.id && attempt === bar.attempt)}
            onClick={() => open(bar.attempt)}
          />
        ))}
        {bars.length === 0 && (
          <p>
            <Message>{explanation}</Message>
          </p>
        )}
      </div>
    </li>
  );
}
