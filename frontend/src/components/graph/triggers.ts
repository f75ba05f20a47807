/** Triggers are laid out like steps, before those that need nothing. */
import type { GraphTrigger } from "@/api/types";
import type { Structure } from "./layout";

/** No step's id holds a colon. */
const PREFIX = "trigger:";
/** The last node stands for all the rest. */
const MOST_NODES = 3;

export function isTriggerNode(id: string): boolean {
  return id.startsWith(PREFIX);
}

export function withTriggers(steps: Structure, triggers: GraphTrigger[]): Structure {
  const ids = triggers.slice(0, MOST_NODES).map((_, index) => `${PREFIX}${index}`);
  const behind = steps.map((step) => (step.needs.length === 0 ? { ...step, needs: ids } : step));
  return [...ids.map((id) => ({ id, needs: [] })), ...behind];
}

export function triggersAt(id: string, triggers: GraphTrigger[]): GraphTrigger[] {
  const index = Number(id.slice(PREFIX.length));
  return triggers.slice(index, index === MOST_NODES - 1 ? undefined : index + 1);
}
