import { api, body, WS } from "./client";
import { useSettingsChange, useSettingsList } from "./settings";

const SECRET = `${WS}/secrets/{name}`;

export function useSecrets() {
  return useSettingsList("secrets", (params) => body(api.GET(`${WS}/secrets`, { params })));
}

export function useSetSecret() {
  return useSettingsChange((path, { name, value }: { name: string; value: string }) =>
    api.PUT(SECRET, { params: { path: { ...path, name } }, body: { value } }),
  );
}

export function useDeleteSecret(name: string) {
  return useSettingsChange((path) => api.DELETE(SECRET, { params: { path: { ...path, name } } }));
}
