import { keepPreviousData, useMutation, useQuery } from "@tanstack/react-query";
import { useWorkspace } from "@/workspace";
import { yamlOf } from "./bundles";
import { api, body, WS } from "./client";
import { keys } from "./keys";
import { refresh } from "./queryClient";
import type { PauseBody } from "./types";

const TRIGGER = `${WS}/flows/{name}/triggers/{trigger}`;
// The socket tells only of executions, and many a delivery starts none.
const POLLED = { refetchInterval: 5000 };
// This is as many firings as the server keeps.
const WHOLE_LOG = { limit: 500 };

function triggersKey(workspace: string, flow: string) {
  return [...keys.definitionLists(workspace, "flows"), { triggersOf: flow }];
}

export function useTriggers(name: string) {
  const { workspace } = useWorkspace();
  const params = { path: { workspace, name } };
  return useQuery({
    queryKey: triggersKey(workspace, name),
    queryFn: async () => (await body(api.GET(`${WS}/flows/{name}/triggers`, { params }))).items,
    ...POLLED,
  });
}

export function useFirings(name: string, trigger: number) {
  const { workspace } = useWorkspace();
  const params = { path: { workspace, name, trigger }, query: WHOLE_LOG };
  return useQuery({
    queryKey: [...triggersKey(workspace, name), trigger],
    queryFn: async () => (await body(api.GET(`${TRIGGER}/log`, { params }))).items,
    ...POLLED,
  });
}

export type HeldChoice = NonNullable<PauseBody["held"]>;

function useTriggerChange<Values>(name: string, trigger: number, bodyOf: (values: Values) => PauseBody) {
  const { workspace } = useWorkspace();
  return useMutation({
    mutationFn: (values: Values) =>
      api.PATCH(TRIGGER, { params: { path: { workspace, name, trigger } }, body: bodyOf(values) }),
    onSettled: () => refresh(triggersKey(workspace, name)),
  });
}

export function usePauseTrigger(name: string, trigger: number) {
  return useTriggerChange<void>(name, trigger, () => ({ paused: true, held: "run" }));
}

export function useResumeTrigger(name: string, trigger: number) {
  return useTriggerChange(name, trigger, (held: HeldChoice) => ({ paused: false, held }));
}

/** The places of a draft's triggers that would be paused once it is saved. */
export function usePausedInDraft(source: string) {
  const { workspace } = useWorkspace();
  const request = { params: { path: { workspace } }, body: { kind: "Flow" as const, source: yamlOf(source) } };
  return useQuery({
    queryKey: [...keys.workspace(workspace), "paused-triggers", source],
    queryFn: async () => (await body(api.POST(`${WS}/editor/paused-triggers`, request))).positions,
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
}

export function useWebhookToken(name: string, trigger: number) {
  const { workspace } = useWorkspace();
  return useMutation({
    mutationFn: () => body(api.POST(`${TRIGGER}/token`, { params: { path: { workspace, name, trigger } } })),
    gcTime: 0,
  });
}

/** The next times of a cron line that is being edited. Call it only for a line that the analysis accepts. */
export function useSchedulePreview(cron: string, timezone: string) {
  const { workspace } = useWorkspace();
  return useQuery({
    queryKey: [...keys.workspace(workspace), "schedule", cron, timezone],
    queryFn: () =>
      body(api.POST(`${WS}/editor/schedule`, { params: { path: { workspace } }, body: { cron, timezone } })),
    placeholderData: keepPreviousData,
  });
}
