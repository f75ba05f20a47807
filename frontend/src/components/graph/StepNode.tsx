import { IconGitBranch, IconRefresh, IconRepeat } from "@tabler/icons-react";
import { Handle, type NodeProps, Position } from "@xyflow/react";
import type { GraphNode, Step } from "@/api/types";
import { KindIcon } from "@/components/KindIcon";
import { LOOKS } from "@/components/state/looks";
import { StateIcon } from "@/components/state/StateIcon";
import { useGraphView } from "./context";
import classes from "./graph.module.css";

export function StepNode({ id }: NodeProps) {
  const { nodes, steps, direction, selected, select, reveal } = useGraphView();
  const node = nodes.find((candidate) => candidate.id === id);
  const step = steps?.[id];
  if (!node) return null;

  return (
    <>
      <Handle type="target" position={direction === "down" ? Position.Top : Position.Left} isConnectable={false} />
      <button
        type="button"
        className={classes.node}
        data-tone={step && LOOKS[step.state].tone}
        data-state={step?.state}
        aria-label={step ? `${id}: ${step.state}` : id}
        aria-pressed={id === selected}
        onClick={() => select(id)}
        onFocus={(event) => event.currentTarget.matches(":focus-visible") && reveal(id)}
      >
        <KindIcon kind={node.kind} />
        <span className={classes.text}>
          <span className={classes.title}>
            <strong title={id}>{id}</strong>
            <Badges node={node} step={step} />
          </span>
          <span className={classes.summary} title={node.description || node.summary}>
            {node.description || node.summary}
          </span>
        </span>
        {step && <StateIcon state={step.state} size={18} decorative />}
      </button>
      <Handle type="source" position={direction === "down" ? Position.Bottom : Position.Right} isConnectable={false} />
    </>
  );
}

function Badges({ node, step }: { node: GraphNode; step: Step | undefined }) {
  const attempts = step?.attempts.length ?? 0;
  return (
    <>
      {node.when && <IconGitBranch size={13} title={`Only when ${node.when}`} />}
      {Boolean(node.retry) && <IconRefresh size={13} title={`Retries: up to ${node.retry}`} />}
      {Boolean(node.repeat) && <IconRepeat size={13} title={`Rounds: up to ${node.repeat}`} />}
      {attempts > 1 && <small title={`${attempts} attempts`}>×{attempts}</small>}
    </>
  );
}
