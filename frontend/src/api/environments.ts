import { api, body, WS } from "./client";
import type { components } from "./schema";
import { type Path, useSettingsChange, useSettingsList } from "./settings";

type Change = components["schemas"]["EnvironmentBody"];
export type ValueKind = "vars" | "secrets";

const ENVIRONMENT = `${WS}/environments/{name}`;

export function useVariables() {
  return useSettingsList("vars", (params) => body(api.GET(`${WS}/vars`, { params })));
}

export function useSetVariable(environment?: string) {
  return useSettingsChange<unknown, { name: string; value: string }>((path, { name, value }) =>
    environment
      ? changeEnvironment(path, environment, { vars: { [name]: value } })
      : api.PUT(`${WS}/vars/{name}`, { params: { path: { ...path, name } }, body: { value } }),
  );
}

export function useDeleteVariable(name: string) {
  return useSettingsChange((path) => api.DELETE(`${WS}/vars/{name}`, { params: { path: { ...path, name } } }));
}

export function useEnvironments() {
  return useSettingsList("environments", (params) => body(api.GET(`${WS}/environments`, { params })));
}

/** What is left out stays as it is. */
export function useSetEnvironment() {
  return useSettingsChange<unknown, { name: string } & Change>((path, { name, ...change }) =>
    api.PUT(ENVIRONMENT, { params: { path: { ...path, name } }, body: change }),
  );
}

export function useDeleteEnvironment(name: string) {
  return useSettingsChange((path) => api.DELETE(ENVIRONMENT, { params: { path: { ...path, name } } }));
}

export function useDeleteFromEnvironment(environment: string, kind: ValueKind, name: string) {
  return useSettingsChange((path) => changeEnvironment(path, environment, { [kind]: { [name]: null } }));
}

/** Fails if someone has deleted it meanwhile, since the change would make it anew, with no protection. */
export async function changeEnvironment(path: Path, name: string, change: Change) {
  const params = { path: { ...path, name } };
  await api.GET(ENVIRONMENT, { params });
  return api.PUT(ENVIRONMENT, { params, body: change });
}
