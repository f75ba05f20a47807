import { useQuery } from "@tanstack/react-query";
import { useWorkspace } from "@/workspace";
import { api, body, WS } from "./client";
import { useSettingsChange, useSettingsList } from "./settings";
import type { Group } from "./types";

const GROUP = `${WS}/groups/{name}`;

export function useGroups() {
  return useSettingsList("groups", (params) => body(api.GET(`${WS}/groups`, { params })));
}

/** With the flows and agents that name it. It is read afresh for each question, and not again after the act. */
export function useGroup(name: string) {
  const { workspace } = useWorkspace();
  return useQuery({
    queryKey: ["dependents", workspace, "groups", name],
    queryFn: () => body(api.GET(GROUP, { params: { path: { workspace, name } } })),
    gcTime: 0,
  });
}

/** What is left out stays as it is. */
export function useSetGroup() {
  return useSettingsChange((path, { name, ...change }: Partial<Group> & { name: string }) =>
    api.PUT(GROUP, { params: { path: { ...path, name } }, body: change }),
  );
}

export function useDeleteGroup(name: string) {
  return useSettingsChange((path) => api.DELETE(GROUP, { params: { path: { ...path, name } } }));
}
