import { IconBolt } from "@tabler/icons-react";
import { type EdgeProps, Handle, type NodeProps, Position } from "@xyflow/react";
import type { GraphTrigger } from "@/api/types";
import { TRIGGER_LOOKS } from "@/components/triggers/looks";
import { useGraphView } from "./context";
import classes from "./graph.module.css";
import type { PlacedEdge } from "./NeedEdge";
import { triggersAt } from "./triggers";

/** A trigger belongs to the flow as a whole, so choosing it chooses no step. */
export function TriggerNode({ id }: NodeProps) {
  const { triggers, layout, select } = useGraphView();
  const own = triggersAt(id, triggers);
  const [first, second] = own;
  if (!first) return null;
  const Icon = second ? IconBolt : TRIGGER_LOOKS[first.kind].icon;
  const summary = second ? own.map(titleOf).join(", ") : summaryOf(first);
  return (
    <>
      <button type="button" className={`${classes.node} ${classes.trigger}`} onClick={() => select(null)}>
        <Icon size={19} aria-hidden />
        <span className={classes.text}>
          <span className={classes.title}>
            <strong>
              <span>{second ? `${own.length} more triggers` : titleOf(first)}</span>
            </strong>
          </span>
          <span className={classes.summary} title={summary}>
            {summary}
          </span>
        </span>
      </button>
      <Handle
        type="source"
        position={layout.direction === "down" ? Position.Bottom : Position.Right}
        className={classes.port}
        isConnectable={false}
      />
    </>
  );
}

export function TriggerEdge({ data }: EdgeProps<PlacedEdge>) {
  return <path d={data?.path} className={classes.edge} strokeDasharray="1 5" strokeLinecap="round" />;
}

function titleOf({ kind, name }: GraphTrigger): string {
  return kind === "webhook" ? `Webhook ${name}` : TRIGGER_LOOKS[kind].label;
}

function summaryOf({ kind, name, summary }: GraphTrigger): string {
  if (kind === "schedule") return summary || name;
  return summary ? `When ${summary}` : "On every delivery";
}
