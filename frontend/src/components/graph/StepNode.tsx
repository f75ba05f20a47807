import { VisuallyHidden } from "@mantine/core";
import { IconGitBranch, IconRefresh, IconRepeat, IconShieldCheckFilled } from "@tabler/icons-react";
import { Handle, type NodeProps, Position } from "@xyflow/react";
import type { KeyboardEvent, MouseEvent } from "react";
import type { Diagnostic, GraphNode } from "@/api/types";
import { FanOutBadge, HandlerBadge } from "@/components/ControlBadges";
import { KindIcon } from "@/components/KindIcon";
import { kindLook } from "@/components/kinds";
import { LOOKS, stepState } from "@/components/state/looks";
import { StateIcon } from "@/components/state/StateIcon";
import { SEVERITIES } from "@/components/state/severities";
import { listOf } from "@/lib/lists";
import { plural } from "@/lib/plural";
import { DropZone, Outlet } from "./Connecting";
import { type StepStanding, useGraphView } from "./context";
import { focusStep, pointBelow } from "./elements";
import classes from "./graph.module.css";
import { neighbourOf } from "./neighbours";

/** Long ids tend to differ at the end, so they are cut short before that. */
const ID_TAIL = 7;

export function StepNode({ id }: NodeProps) {
  const { nodes, guards, guardsOfSelected, steps, problems, layout, selected, select, open, reveal, edits } =
    useGraphView();
  const node = nodes.find((candidate) => candidate.id === id);
  const step = steps?.[id];
  if (!node) return null;
  const state = step && stepState(step);
  const own = problems?.filter((problem) => problem.step === id) ?? [];
  const severity = own.find((problem) => problem.severity === "error")?.severity ?? own[0]?.severity;
  const [inward, outward] =
    layout.direction === "down" ? [Position.Top, Position.Bottom] : [Position.Left, Position.Right];

  function onClick({ currentTarget, detail }: MouseEvent<HTMLElement>) {
    // Safari gives a clicked button no focus, and Delete must find it.
    currentTarget.focus();
    const byKeyboard = detail === 0;
    (byKeyboard && open ? open : select)(id);
  }

  function onKeyDown(event: KeyboardEvent<HTMLElement>) {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    const neighbour = neighbourOf(layout.steps, id, event.key);
    if (neighbour) focusStep(neighbour);
    else if (edits && ["Delete", "Backspace"].includes(event.key)) edits.remove(id);
    else if (edits && ["+", "a"].includes(event.key)) edits.add({ after: id }, pointBelow(event.currentTarget));
    else return;
    event.preventDefault();
  }

  return (
    <>
      <Handle type="target" position={inward} className={classes.port} isConnectable={false} />
      <button
        type="button"
        className={classes.node}
        data-step={id}
        data-tone={state ? LOOKS[state].tone : severity && SEVERITIES[severity].tone}
        data-problem={severity}
        data-guarding={guardsOfSelected.includes(id) || undefined}
        data-state={state}
        aria-pressed={id === selected}
        onClick={onClick}
        onKeyDown={onKeyDown}
        onFocus={(event) => event.currentTarget.matches(":focus-visible") && reveal(id)}
      >
        <VisuallyHidden>{state ? `${id}: ${state}` : id},</VisuallyHidden>
        <KindIcon kind={node.kind} />
        <span className={classes.text}>
          <span className={classes.title}>
            <strong title={id} aria-hidden>
              <span>{id.slice(0, -ID_TAIL)}</span>
              {id.slice(-ID_TAIL)}
            </strong>
            <Badges node={node} step={step} />
            <Shield approvals={guards.get(id)} />
          </span>
          <span className={classes.summary} title={node.description || node.summary}>
            {node.description || node.summary || kindLook(node.kind).label}
          </span>
        </span>
        {state && <StateIcon state={state} size={18} decorative />}
        {severity && <ProblemCount severity={severity} problems={own} />}
      </button>
      <Outlet id={id} position={outward} />
      {edits && <DropZone id={id} />}
    </>
  );
}

function Badges({ node, step }: { node: GraphNode; step: StepStanding | undefined }) {
  const attempts = step?.attempts.length ?? 0;
  return (
    <>
      <HandlerBadge node={node} />
      <FanOutBadge node={node} items={step?.attempts.at(-1)?.items} />
      {node.when && <IconGitBranch size={13} title={`Only when ${node.when}`} />}
      {Boolean(node.retry) && <IconRefresh size={13} title={`Retries: up to ${node.retry}`} />}
      {Boolean(node.repeat) && <IconRepeat size={13} title={`Rounds: up to ${node.repeat}`} />}
      {attempts > 1 && <small title={`${attempts} attempts`}>×{attempts}</small>}
    </>
  );
}

function Shield({ approvals }: { approvals: string[] | undefined }) {
  return (
    approvals && (
      <IconShieldCheckFilled className={classes.shield} size={13} title={`Guarded by ${listOf(approvals, 8)}`} />
    )
  );
}

function ProblemCount({ severity, problems }: { severity: Diagnostic["severity"]; problems: Diagnostic[] }) {
  const Icon = SEVERITIES[severity].icon;
  return (
    <span className={classes.problems} title={problems.map(({ message }) => message).join("\n")}>
      <Icon size={16} role="img" aria-label={plural(problems.length, "problem")} />
      {problems.length > 1 && problems.length}
    </span>
  );
}
