import { ActionIcon } from "@mantine/core";
import { IconChevronDown, IconChevronRight } from "@tabler/icons-react";
import { useNavigate } from "react-router";
import { StateIcon } from "@/components/state/StateIcon";
import { Duration } from "@/components/Time";
import { useWorkspace } from "@/workspace";
import { AttemptBar } from "./AttemptBar";
import type { Piece } from "./axis";
import type { Leg } from "./criticalPath";
import type { Row } from "./rows";
import classes from "./timeline.module.css";

const INDENT = 16;
// Long ids tend to differ only at the end, so one that does not fit loses its middle.
const KEPT_END = 5;

function bringIntoView(row: HTMLElement | null) {
  row?.scrollIntoView({ block: "nearest" });
}

type Props = {
  row: Row;
  axis: Piece[];
  end: number;
  path: Leg[];
  selected: boolean;
  unfolded: boolean;
  onSelect: (step: string, attempt?: number) => void;
  onToggle: (child: string) => void;
};

export function StepRow({ row, axis, end, path, selected, unfolded, onSelect, onToggle }: Props) {
  const { execution, node, depth, bars, explanation, child } = row;
  const { paths } = useWorkspace();
  const navigate = useNavigate();
  const { state = "Pending", attempts = [] } = execution.steps[node.id] ?? {};
  const last = attempts.at(-1);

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
          <span title={node.id}>
            <span>{node.id.slice(0, -KEPT_END)}</span>
            {node.id.slice(-KEPT_END)}
          </span>
        </button>
        {child && (
          <ActionIcon
            size="sm"
            aria-label={`Steps of ${node.id}`}
            aria-expanded={unfolded}
            onClick={() => onToggle(child)}
          >
            {unfolded ? <IconChevronDown size={14} /> : <IconChevronRight size={14} />}
          </ActionIcon>
        )}
        <small>{last && state !== "Pending" && <Duration of={last} />}</small>
      </div>
      <div className={classes.track}>
        {bars.map((bar) => (
          <AttemptBar
            key={`${bar.attempt} ${bar.phase}`}
            bar={bar}
            axis={axis}
            end={end}
            critical={path.some(({ step, attempt }) => step === node.id && attempt === bar.attempt)}
            onClick={() => open(bar.attempt)}
          />
        ))}
        {bars.length === 0 && <p>{explanation}</p>}
      </div>
    </li>
  );
}
