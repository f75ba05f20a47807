/** The edits that stand for what people do to steps. */
import type { Edit, FormKind, Path, Position } from "@/api/editor";
import type { GraphNode } from "@/api/types";
import { type Data, freeName, textFor, valueAt } from "@/components/form/data";
import type { Place } from "@/components/graph/context";
import { stepsAfter } from "@/lib/steps";

const STARTER_SCRIPT = 'echo "Hello from $SAYSO_STEP"';
/** Enough for a new step to run as it is, where that takes no choice of the person's. */
const STARTERS = new Map<string, Data>([
  ["run", { template: { script: STARTER_SCRIPT } }],
  ["http", { method: "GET", url: "https://example.com/" }],
  ["approval", { target: "May the flow go on?" }],
  ["wait_event", { name: "go" }],
  ["sleep", { seconds: 60 }],
]);

/** The script that a new step came with gives way to a program, unless it has been changed. */
export function makingRoom(id: string, step: Data, path: Path): Edit[] {
  const isProgram = path[0] === "template" && (path[1] === "command" || path[1] === "python");
  const script = ["template", "script"];
  return isProgram && valueAt(step, script) === STARTER_SCRIPT ? [{ op: "set", id, path: script, value: null }] : [];
}

export function newStepId(stem: string, taken: string[]): string {
  // An id holds 40 characters, and a number may follow.
  return freeName(stem.replace(/-\d+$/, "").slice(0, 36), taken, "-");
}

export function idsMadeBy(edit: Edit): string[] {
  if (edit.op === "add_step") return [textFor(edit.step.id)];
  return edit.op === "duplicate_step" || edit.op === "rename_step" ? [edit.to] : [];
}

export function adding(
  id: string,
  kind: string,
  { after, before }: Place,
  nodes: Pick<GraphNode, "id" | "needs">[],
): Edit[] {
  const step = { id, kind, needs: after && [after], ...STARTERS.get(kind) };
  if (!after) return [{ op: "add_step", step }];
  if (before) {
    return [
      { op: "add_step", step, after },
      { op: "connect", from: id, to: before },
      { op: "disconnect", from: after, to: before },
    ];
  }
  // A new branch is written below the older ones, which so keep their places in the text and on the canvas.
  const branches = stepsAfter(nodes, after);
  return [{ op: "add_step", step, after: nodes.findLast((node) => branches.includes(node))?.id ?? after }];
}

/** Keeps the fields that the new kind has too. */
export function changingKind(id: string, step: Data, { kind, fields }: FormKind): Edit[] {
  const dropped = Object.keys(step).filter((name) => !fields.some((field) => field.name === name));
  const values = { kind, ...STARTERS.get(kind), ...Object.fromEntries(dropped.map((name) => [name, null])) };
  return Object.entries(values).map(([name, value]) => ({ op: "set", id, path: [name], value }));
}

/** All of a step's lines count as its own, except where several steps share one. */
export function stepAt(nodes: GraphNode[], { line, column }: Position): GraphNode | undefined {
  const onLine = nodes.filter(({ span }) => span.line <= line && line <= span.end_line);
  return onLine.findLast(({ span }) => span.line < line || span.column <= column) ?? onLine[0];
}
