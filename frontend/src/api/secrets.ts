import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useWorkspace } from "@/workspace";
import { api, body, WS } from "./client";
import { changeEnvironment } from "./environments";
import { useSettingsChange, useSettingsList } from "./settings";
import type { Secret } from "./types";

export type Protection = Pick<Secret, "requires_approval_by" | "flows">;
export type Protectable = "secrets" | "environments" | "runners";

const SECRET = `${WS}/secrets/{name}`;

export function useSecrets() {
  return useSettingsList("secrets", (params) => body(api.GET(`${WS}/secrets`, { params })));
}

/** What is left out stays as it is. */
export function useSetSecret(environment?: string) {
  return useSettingsChange<unknown, { name: string; value?: string } & Partial<Protection>>(
    (path, { name, ...change }) =>
      environment
        ? changeEnvironment(path, environment, { secrets: { [name]: change.value ?? "" } })
        : api.PUT(SECRET, { params: { path: { ...path, name } }, body: change }),
  );
}

export function useDeleteSecret(name: string) {
  return useSettingsChange((path) => api.DELETE(SECRET, { params: { path: { ...path, name } } }));
}

/** What would break if the secret, the environment or the runner had this protection. */
export function useProtectionPreview(kind: Protectable, name: string, protection: Protection) {
  const { workspace } = useWorkspace();
  return useQuery({
    queryKey: ["dependents", workspace, "protection", kind, name, protection],
    queryFn: () =>
      body(api.POST(`${WS}/${kind}/{name}/preview`, { params: { path: { workspace, name } }, body: protection })),
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
}
