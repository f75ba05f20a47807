import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useWorkspace } from "@/workspace";
import { api, body, WS } from "./client";
import { useSettingsChange, useSettingsList } from "./settings";
import type { Secret } from "./types";

export type Protection = Pick<Secret, "requires_approval_by" | "flows">;

const SECRET = `${WS}/secrets/{name}`;

export function useSecrets() {
  return useSettingsList("secrets", (params) => body(api.GET(`${WS}/secrets`, { params })));
}

/** What is left out stays as it is. */
export function useSetSecret() {
  return useSettingsChange((path, { name, ...change }: { name: string; value?: string } & Partial<Protection>) =>
    api.PUT(SECRET, { params: { path: { ...path, name } }, body: change }),
  );
}

export function useDeleteSecret(name: string) {
  return useSettingsChange((path) => api.DELETE(SECRET, { params: { path: { ...path, name } } }));
}

/** What would break if the secret had this protection. */
export function useProtectionPreview(name: string, protection: Protection) {
  const { workspace } = useWorkspace();
  return useQuery({
    queryKey: ["dependents", workspace, "protection", name, protection],
    queryFn: () => body(api.POST(`${SECRET}/preview`, { params: { path: { workspace, name } }, body: protection })),
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
}
