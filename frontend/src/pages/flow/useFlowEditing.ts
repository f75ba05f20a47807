import type { Edit } from "@/api/editor";
import type { GraphNode } from "@/api/types";
import type { Editing } from "@/components/editor/state/useEditing";
import { type Data, foreseen, itemsOf, mapOf } from "@/components/form/data";
import type { Place } from "@/components/graph/context";
import { focusStep } from "@/components/graph/elements";
import { adding, idsMadeBy, newStepId } from "./steps";
import { useLastGood } from "./useLastGood";
import { useRemoval } from "./useRemoval";
import { useSelection } from "./useSelection";

export type FlowEditing = ReturnType<typeof useFlowEditing>;

const NO_NODES: GraphNode[] = [];

/** The text seen as a flow: its graph, the chosen step, and what can be done to steps. */
export function useFlowEditing(editing: Editing) {
  const { queue, waiting } = editing;
  const { good, stale } = useLastGood(editing);
  const nodes = good?.graph?.nodes ?? NO_NODES;
  const selection = useSelection(nodes);
  const { question, removeStep, disconnect } = useRemoval(queue);

  /** With the edits that still wait, so that a change of kind starts from what the form shows. */
  function dataOf(id: string): Data {
    const step = itemsOf(good?.spec.steps).find((each) => mapOf(each).id === id);
    return mapOf(foreseen(step, id, waiting));
  }

  async function create(stem: string, editsFor: (id: string) => Edit[]) {
    const id = newStepId(stem, [...nodes.map((node) => node.id), ...waiting.flatMap(idsMadeBy)]);
    if (await queue.apply(editsFor(id))) selection.open(id);
  }

  return {
    editing,
    good,
    /** Whether the text is broken, and the graph is of an older one. */
    stale,
    /** Why the graph and the forms cannot be changed, if they cannot. */
    blocked: editing.readOnlyReason ?? (stale ? "The text has an error. Fix it in the YAML, or undo it." : null),
    nodes,
    dataOf,
    ...selection,
    removal: question,
    add: (kind: string, place: Place) => create(kind, (id) => adding(id, kind, place, nodes)),
    duplicate: (id: string) => create(id, (to) => [{ op: "duplicate_step", id, to }]),
    connect: (from: string, to: string) => queue.apply([{ op: "connect", from, to }]),
    disconnect,
    async remove(id: string) {
      const next = nodes.find((node) => node.id === id)?.needs[0] ?? nodes.find((node) => node.id !== id)?.id;
      if (!(await removeStep(id))) return;
      selection.select(null);
      if (next) focusStep(next);
    },
    async rename(id: string, to: string) {
      const renamed = await queue.apply([{ op: "rename_step", id, to }]);
      if (renamed) selection.follow(id, to);
      return renamed;
    },
  };
}
