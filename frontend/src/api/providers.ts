import { api, body, WS } from "./client";
import { useSettingsChange, useSettingsList } from "./settings";
import type { ProviderBody } from "./types";

const PROVIDER = `${WS}/providers/{name}`;

export function useProviders() {
  return useSettingsList("providers", (params) => body(api.GET(`${WS}/providers`, { params })));
}

/** Without an `api_key`, the provider keeps the one that it has. */
export function useSetProvider() {
  return useSettingsChange((path, { name, ...form }: ProviderBody & { name: string }) =>
    api.PUT(PROVIDER, { params: { path: { ...path, name } }, body: form }),
  );
}

export function useDeleteProvider(name: string) {
  return useSettingsChange((path) => api.DELETE(PROVIDER, { params: { path: { ...path, name } } }));
}

/** Asks `model` a short question or, with none, lists the provider's models. */
export function useTestProvider(name: string) {
  return useSettingsChange((path, model: string | null) =>
    body(api.POST(`${PROVIDER}/test`, { params: { path: { ...path, name } }, body: { model } })),
  );
}
