import { ITEMS_A_PAGE, type ItemPage, type ItemsWanted } from "@/api/items";
import type { Attempt, Execution, GraphNode, Item } from "@/api/types";
import { totalOf } from "@/lib/items";
import { inRunOrder } from "@/lib/steps";
import { attemptsOf } from "../attempts";
import { explain } from "../explain";
import { type Bar, barsOf, timeOf } from "./bars";

/** `depth` is how many steps and items it lies inside. */
type AnyRow = { key: string; depth: number; bars: Bar[] };

export type StepRow = AnyRow & { kind: "step"; execution: Execution; node: GraphNode; explanation: string };
export type ItemRow = AnyRow & { kind: "item"; of: ItemsWanted; item: Item };
export type PagerRow = AnyRow & { kind: "pager"; of: ItemsWanted; total: number };
export type Row = StepRow | ItemRow | PagerRow;

/** What people have unfolded, and as much of it as has loaded. */
type Unfolded = { children: Execution[]; lists: ItemsWanted[]; pages: ItemPage[] };

/** A row for each step, followed by the rows of its child or its items, if those are unfolded. */
export function rowsOf(execution: Execution, unfolded: Unfolded, depth = 0): Row[] {
  const { name } = execution.metadata;
  return inRunOrder(execution.graph.nodes).flatMap((node) => {
    const key = `${name} ${node.id}`;
    const [bars, explanation] = [barsOf(execution, node), explain(execution, node)];
    const row: Row = { kind: "step", key, execution, node, depth, bars, explanation };
    const last = attemptsOf(execution, node.id).at(-1);
    const list = unfolded.lists.find((each) => each.execution === name && each.step === node.id);
    const inside =
      last && list ? itemRows(list, last, unfolded, depth + 1) : childRows(last?.name, unfolded, depth + 1);
    return [row, ...inside];
  });
}

function childRows(name: string | null | undefined, unfolded: Unfolded, depth: number): Row[] {
  const child = unfolded.children.find(({ metadata }) => metadata.name === name);
  return child ? rowsOf(child, unfolded, depth) : [];
}

function itemRows(of: ItemsWanted, attempt: Attempt, unfolded: Unfolded, depth: number): Row[] {
  const key = `${of.execution} ${of.step}`;
  const total = totalOf(attempt.items ?? {});
  const page = unfolded.pages.find(({ wanted }) => wanted.execution === of.execution && wanted.step === of.step);
  const rows = (page?.items ?? []).flatMap((item): Row[] => [
    { kind: "item", key: `${key} ${item.n}`, of, item, depth, bars: barsOfItem(item, attempt) },
    ...childRows(item.execution, unfolded, depth + 1),
  ]);
  // Above the items, so that it stays under the pointer whatever a page holds.
  return total > ITEMS_A_PAGE ? [{ kind: "pager", key: `${key} pager`, of, total, depth, bars: [] }, ...rows] : rows;
}

function barsOfItem({ started_at, finished_at, state, execution }: Item, attempt: Attempt): Bar[] {
  const [from, to] = [timeOf(started_at), timeOf(finished_at ?? attempt.finished_at)];
  return started_at ? [{ attempt: attempt.n, phase: execution ? "child" : "running", outcome: state, from, to }] : [];
}
