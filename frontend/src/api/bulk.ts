import { useMutation, useQuery } from "@tanstack/react-query";
import { useWorkspace } from "@/workspace";
import { api, body, WS } from "./client";
import { keys } from "./keys";
import { useListing } from "./listing";
import { queryClient } from "./queryClient";
import type { components } from "./schema";
import type { BulkAction, BulkTarget } from "./types";

const BULK = `${WS}/bulk-actions`;
const POLL_MS = 1000;

export type BulkBody = components["schemas"]["BulkBody"];
type Backfill = components["schemas"]["BackfillBody"] & { flow: string };

const keyOf = (workspace: string, id?: number) => [...keys.workspace(workspace), "bulk", id ?? "list"];

/** Fixes and counts what an action would do. It is never refreshed, so what is confirmed is what was shown. */
export function useProposal(asked: BulkBody | Backfill | undefined) {
  const { workspace } = useWorkspace();
  return useQuery({
    queryKey: ["proposal", workspace, asked],
    enabled: Boolean(asked),
    queryFn() {
      if (!(asked && "flow" in asked)) {
        return body(api.POST(BULK, { params: { path: { workspace } }, body: asked as BulkBody }));
      }
      const { flow: name, ...terms } = asked;
      return body(api.POST(`${WS}/flows/{name}/backfills`, { params: { path: { workspace, name } }, body: terms }));
    },
    staleTime: Number.POSITIVE_INFINITY,
    gcTime: 0,
  });
}

export function useSteerBulkAction(to: "confirm" | "stop", onSuccess?: (action: BulkAction) => void) {
  const { workspace } = useWorkspace();
  return useMutation({
    mutationFn: (bulk: number) => body(api.POST(`${BULK}/{bulk}/${to}`, { params: { path: { workspace, bulk } } })),
    onSuccess(action) {
      queryClient.setQueryData(keyOf(workspace, action.id), action);
      onSuccess?.(action);
    },
  });
}

export function useBulkActions() {
  const { workspace } = useWorkspace();
  return useListing(
    keyOf(workspace),
    (cursor) => body(api.GET(BULK, { params: { path: { workspace }, query: { cursor } } })),
    { refetchInterval: 3 * POLL_MS },
  );
}

export function useBulkAction(bulk: number) {
  const { workspace } = useWorkspace();
  return useQuery({
    queryKey: keyOf(workspace, bulk),
    queryFn: () => body(api.GET(`${BULK}/{bulk}`, { params: { path: { workspace, bulk } } })),
    refetchInterval: ({ state }) => state.data?.state === "running" && POLL_MS,
  });
}

/** They are read again whenever the action has got further. */
export function useBulkTargets({ id: bulk, done, refused }: BulkAction, outcome: BulkTarget["outcome"] | undefined) {
  const { workspace } = useWorkspace();
  return useListing([...keyOf(workspace, bulk), outcome, done + refused], (cursor) =>
    body(api.GET(`${BULK}/{bulk}/targets`, { params: { path: { workspace, bulk }, query: { cursor, outcome } } })),
  );
}
