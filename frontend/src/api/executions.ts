import { useMutation, useQuery } from "@tanstack/react-query";
import { useWorkspace } from "@/workspace";
import { api, body, WS } from "./client";
import { keys } from "./keys";
import { useListing } from "./listing";
import { queryClient, refresh } from "./queryClient";
import type { State } from "./types";

const EXECUTIONS = `${WS}/flow-executions`;

export type ExecutionFilter = { flow?: string; state?: State; started_by?: string; since?: string; until?: string };

export function useExecutions(filter: ExecutionFilter = {}) {
  const { workspace } = useWorkspace();
  return useListing([...keys.executionLists(workspace), filter], (cursor) =>
    body(api.GET(EXECUTIONS, { params: { path: { workspace }, query: { ...filter, cursor } } })),
  );
}

export function useExecution(name: string) {
  const { workspace } = useWorkspace();
  return useQuery({
    queryKey: keys.execution(workspace, name),
    queryFn: () => body(api.GET(`${EXECUTIONS}/{name}`, { params: { path: { workspace, name } } })),
  });
}

/** Sending the same `key` again starts nothing more. */
type Start = { flow: string; version: number; inputs: Record<string, string>; key: string };

export function useStartExecution() {
  const { workspace } = useWorkspace();
  return useMutation({
    mutationFn: ({ key, ...start }: Start) =>
      body(api.POST(EXECUTIONS, { params: { path: { workspace } }, headers: { "Idempotency-Key": key }, body: start })),
    onSuccess: (started) => queryClient.setQueryData(keys.execution(workspace, started.metadata.name), started),
  });
}

/** An action on one execution. Whether it works or comes too late, the execution is then read again. */
function useAction<Argument = void>(
  name: string,
  act: (path: { workspace: string; name: string }, argument: Argument) => Promise<unknown>,
) {
  const { workspace } = useWorkspace();
  return useMutation({
    mutationFn: (argument: Argument) => act({ workspace, name }, argument),
    onSettled: () => refresh(keys.execution(workspace, name)),
  });
}

export function useCancelExecution(name: string) {
  return useAction(name, (path) => api.POST(`${EXECUTIONS}/{name}/cancel`, { params: { path } }));
}

export function useRetryStep(name: string, step: string) {
  return useAction(name, (path) =>
    api.POST(`${EXECUTIONS}/{name}/steps/{step}/retry`, { params: { path: { ...path, step } } }),
  );
}

export function useSendEvent(name: string, event: string) {
  return useAction(name, (path, json: string) =>
    api.POST(`${EXECUTIONS}/{name}/events/{event}`, {
      params: { path: { ...path, event } },
      body: {},
      // As typed: a round trip through JavaScript would turn 1.10 into 1.1 and round long numbers.
      bodySerializer: () => json,
    }),
  );
}
