import { keepPreviousData, queryOptions, useQueries, useQuery } from "@tanstack/react-query";
import { useWorkspace } from "@/workspace";
import { api, body, WS } from "./client";
import { keys } from "./keys";
import type { AttemptId, Item, State } from "./types";

export const ITEMS_A_PAGE = 20;

/** A page of a `for_each`: the items after the one numbered `after`, of the last attempt unless one is named. */
export type ItemsWanted = { execution: string; step: string; after: number; attempt?: number; state?: State };

export type ItemPage = { wanted: ItemsWanted; items: Item[]; next: string | null };

function itemsQuery(workspace: string, wanted: ItemsWanted) {
  const { execution: name, step, after, attempt, state } = wanted;
  const query = { cursor: String(after), limit: ITEMS_A_PAGE, attempt, state: state && [state] };
  const params = { path: { workspace, name, step }, query };
  return queryOptions({
    queryKey: [...keys.execution(workspace, name), "items", wanted],
    queryFn: async (): Promise<ItemPage> => ({
      wanted,
      ...(await body(api.GET(`${WS}/flow-executions/{name}/steps/{step}/items`, { params }))),
    }),
  });
}

export function useItems(wanted: ItemsWanted) {
  return useQuery({ ...itemsQuery(useWorkspace().workspace, wanted), placeholderData: keepPreviousData });
}

export function useItemRun({ execution: name, step, n: attempt, item }: AttemptId) {
  const { workspace } = useWorkspace();
  const params = { path: { workspace, name, step }, query: { attempt, item } };
  return useQuery({
    queryKey: [...keys.execution(workspace, name), "item-run", step, attempt, item],
    queryFn: () => body(api.GET(`${WS}/flow-executions/{name}/steps/{step}/item-run`, { params })),
  });
}

const loadedOnes = (queries: { data?: ItemPage }[]) => queries.flatMap(({ data }) => data ?? []);

/** Gives the wanted pages of items that have loaded so far. */
export function useItemPages(wanted: ItemsWanted[]): ItemPage[] {
  const { workspace } = useWorkspace();
  return useQueries({ queries: wanted.map((each) => itemsQuery(workspace, each)), combine: loadedOnes });
}
