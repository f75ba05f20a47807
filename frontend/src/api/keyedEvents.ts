import { useMutation } from "@tanstack/react-query";
import { useWorkspace } from "@/workspace";
import { api, body, WS } from "./client";
import { keys } from "./keys";
import { useListing } from "./listing";
import { refresh } from "./queryClient";
import type { KeyedEvent } from "./types";

// An event that nothing takes changes no execution, so the socket does not tell of it.
const POLL_MS = 5000;

function keyOf(workspace: string) {
  return [...keys.workspace(workspace), "events"];
}

export function useKeyedEvents(query: { unmatched: boolean; key: string }) {
  const { workspace } = useWorkspace();
  return useListing(
    [...keyOf(workspace), query],
    (cursor) => body(api.GET(`${WS}/events`, { params: { path: { workspace }, query: { ...query, cursor } } })),
    { refetchInterval: POLL_MS },
  );
}

export function useSendKeyedEvent() {
  const { workspace } = useWorkspace();
  return useMutation({
    mutationFn: ({ name, key, json }: { name: string; key: string; json: string }) =>
      body(
        api.POST(`${WS}/events/{name}`, {
          params: { path: { workspace, name }, query: { key } },
          body: {},
          // As typed, so that its numbers keep every digit.
          bodySerializer: () => json.trim() || "{}",
        }),
      ),
    onSettled: () => refresh(keyOf(workspace)),
  });
}

export function useDeleteKeyedEvent({ id, name }: KeyedEvent) {
  const { workspace } = useWorkspace();
  return useMutation({
    mutationFn: () => api.DELETE(`${WS}/events/{name}/{id}`, { params: { path: { workspace, name, id } } }),
    onSettled: () => refresh(keyOf(workspace)),
  });
}
