import { IconShieldCheckFilled, IconShieldOff, IconShieldQuestion } from "@tabler/icons-react";
import type { Graph, GraphNode } from "@/api/types";
import { guardsOf, nearestGuards } from "@/lib/guards";
import { listOf } from "@/lib/lists";
import classes from "./guards.module.css";

/** Which approvals guard a step. It is always one line, so that the form below it stays still. */
export function GuardLine({ guards, node }: { guards: Graph["guards"] | undefined; node: GraphNode }) {
  const own = guardsOf(nearestGuards(guards), node.id);
  const unguarded = node.kind === "approval" ? "No other approval guards it." : "It can start with no approval.";
  const [Icon, words] = !guards
    ? [IconShieldQuestion, "Its guards show once the flow has no errors."]
    : own.length > 0
      ? [IconShieldCheckFilled, `Guarded by ${listOf(own, 8)}, on every path.`]
      : [IconShieldOff, unguarded];
  return (
    <p className={classes.line} data-guarded={own.length > 0 || undefined} title={words}>
      <Icon size={14} aria-hidden />
      <span>{words}</span>
    </p>
  );
}
