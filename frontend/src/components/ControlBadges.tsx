import { IconInfinity, IconLifebuoy, IconStack2 } from "@tabler/icons-react";
import type { Attempt, GraphNode } from "@/api/types";
import { endedOf, totalOf } from "@/lib/items";
import classes from "./ControlBadges.module.css";

const HANDLERS = {
  failure: { icon: IconLifebuoy, title: "Runs if a step before it fails" },
  always: { icon: IconInfinity, title: "Runs whatever became of the steps before it" },
};

export function HandlerBadge({ node: { run_on } }: { node: GraphNode }) {
  if (!run_on) return null;
  const { icon: Icon, title } = HANDLERS[run_on];
  return (
    <span className={classes.badge} data-run-on={run_on} title={title}>
      <Icon size={14} aria-hidden />
    </span>
  );
}

export function FanOutBadge({ node, items }: { node: GraphNode; items: Attempt["items"] | undefined }) {
  if (!node.max_parallel) return null;
  return (
    <span className={classes.badge} title={`Once for each item, ${node.max_parallel} at a time`}>
      <IconStack2 size={14} aria-hidden />
      {items && (endedOf(items) < totalOf(items) ? `${endedOf(items)}/${totalOf(items)}` : totalOf(items))}
    </span>
  );
}
