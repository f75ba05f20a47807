import { api, body, WS } from "./client";
import type { components } from "./schema";
import { useSettingsChange, useSettingsList } from "./settings";

type Schemas = components["schemas"];

const RUNNER = `${WS}/runners/{name}`;

export function useRunners() {
  return useSettingsList("runners", (params) => body(api.GET(`${WS}/runners`, { params })));
}

export function useCreateRunner() {
  return useSettingsChange((path, form: Schemas["RunnerBody"]) =>
    body(api.POST(`${WS}/runners`, { params: { path }, body: form })),
  );
}

/** What is left out stays as it is. */
export function useChangeRunner() {
  return useSettingsChange<unknown, { name: string } & Schemas["RunnerChange"]>((path, { name, ...change }) =>
    api.PATCH(RUNNER, { params: { path: { ...path, name } }, body: change }),
  );
}

export function useRevokeRunner(name: string) {
  return useSettingsChange((path) => api.DELETE(RUNNER, { params: { path: { ...path, name } } }));
}
