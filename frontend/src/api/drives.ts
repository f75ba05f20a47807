import { useQuery } from "@tanstack/react-query";
import { useWorkspace } from "@/workspace";
import { api, body, WS } from "./client";
import { keys } from "./keys";
import type { components } from "./schema";
import { useSettingsChange, useSettingsList } from "./settings";

export type Drive = components["schemas"]["Drive"];

export function useDrives() {
  return useSettingsList("drives", (params) => body(api.GET(`${WS}/drives`, { params })));
}

export function useVouchForDrive(name: string) {
  return useSettingsChange((path) => api.POST(`${WS}/drives/{name}/vouch`, { params: { path: { ...path, name } } }));
}

export function useDriveFolder(name: string, path: string) {
  const { workspace } = useWorkspace();
  return useQuery({
    queryKey: [...keys.settings(workspace), "drive", name, path],
    queryFn: () =>
      body(api.GET(`${WS}/drives/{name}/files`, { params: { path: { workspace, name }, query: { path } } })),
    select: ({ items }) => items,
  });
}
