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
