import { queryOptions, useMutation, useQueries, useQuery } from "@tanstack/react-query";
import { isStopping } from "@/components/state/looks";
import { useWorkspace } from "@/workspace";
import type { Reference } from "./artifacts";
import { api, body, WS } from "./client";
import { keys } from "./keys";
import { useListing } from "./listing";
import { queryClient, refresh } from "./queryClient";
import type { components } from "./schema";
import type { Execution } from "./types";

const EXECUTIONS = `${WS}/flow-executions`;
const FOLDER_POLL_MS = 2000;
const QUEUE_POLL_MS = 2000;
const STOPPING_POLL_MS = 500;

export type ExecutionFilter = components["schemas"]["Wanted"];

export function useExecutions(filter: ExecutionFilter = {}) {
  const { workspace } = useWorkspace();
  return useListing([...keys.executionLists(workspace), filter], (cursor) =>
    body(api.GET(EXECUTIONS, { params: { path: { workspace }, query: { ...filter, cursor } } })),
  );
}

function executionQuery(workspace: string, name: string) {
  return queryOptions({
    queryKey: keys.execution(workspace, name),
    async queryFn({ queryKey }) {
      const before = queryClient.getQueryData<Execution>(queryKey);
      const execution = await body(api.GET(`${EXECUTIONS}/{name}`, { params: { path: { workspace, name } } }));
      // The program has left its last lines and files.
      if (before && isStopping(before) && !isStopping(execution)) void refresh(queryKey);
      return execution;
    },
    // No message tells that a stopped program has exited, or that other executions have moved this one up a queue.
    refetchInterval: ({ state: { data } }) =>
      data && isStopping(data) ? STOPPING_POLL_MS : Boolean(data?.queue) && QUEUE_POLL_MS,
  });
}

/** A request from outside names no execution, so nothing is loaded for an empty name. */
export function useExecution(name: string) {
  return useQuery({ ...executionQuery(useWorkspace().workspace, name), enabled: Boolean(name) });
}

const loadedOnes = (queries: { data?: Execution }[]) => queries.flatMap(({ data }) => data ?? []);

/** Gives the named executions that have loaded so far. */
export function useExecutionsNamed(names: string[]): Execution[] {
  const { workspace } = useWorkspace();
  return useQueries({ queries: names.map((name) => executionQuery(workspace, name)), combine: loadedOnes });
}

/** Every recorded change of an execution, newest first. */
export function useHistory(name: string) {
  const { workspace } = useWorkspace();
  return useListing([...keys.execution(workspace, name), "history"], (cursor) =>
    body(
      api.GET(`${EXECUTIONS}/{name}/history`, { params: { path: { workspace, name }, query: { cursor, limit: 200 } } }),
    ),
  );
}

/** A folder under /flow. No message tells of what a step writes, so it is polled while one runs. */
export function useFolder({ metadata: { name }, status }: Execution, path: string) {
  const { workspace } = useWorkspace();
  return useQuery({
    queryKey: [...keys.execution(workspace, name), "folder", path],
    queryFn: () =>
      body(api.GET(`${EXECUTIONS}/{name}/files`, { params: { path: { workspace, name }, query: { path } } })),
    select: ({ items }) => items,
    refetchInterval: status.state === "Running" && FOLDER_POLL_MS,
  });
}

/** Sending the same `key` again starts nothing more. */
type Start = {
  flow: string;
  version: number;
  inputs: Record<string, string | Reference>;
  worktree?: Reference;
  key: string;
};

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
  onSuccess?: () => void,
) {
  const { workspace } = useWorkspace();
  return useMutation({
    mutationFn: (argument: Argument) => act({ workspace, name }, argument),
    onSuccess,
    onSettled: () => refresh(keys.execution(workspace, name)),
  });
}

export function useCancelExecution(name: string) {
  return useAction(name, (path) => api.POST(`${EXECUTIONS}/{name}/cancel`, { params: { path } }));
}

export function useSetExecutionPause(name: string) {
  return useAction(name, (path, to: "pause" | "resume") =>
    api.POST(`${EXECUTIONS}/{name}/${to}`, { params: { path } }),
  );
}

/** `leave` runs even if the socket has reported the change first, and the button has gone. */
export function useDeleteExecution(name: string, leave: () => void) {
  const { workspace } = useWorkspace();
  return useMutation({
    mutationFn: () => api.DELETE(`${EXECUTIONS}/{name}`, { params: { path: { workspace, name } } }),
    onSuccess() {
      void refresh(keys.executionLists(workspace));
      leave();
    },
  });
}

export function useRetryStep(name: string, step: string) {
  return useAction(name, (path, feedback: string) =>
    api.POST(`${EXECUTIONS}/{name}/steps/{step}/retry`, { params: { path: { ...path, step } }, body: { feedback } }),
  );
}

export function useSendEvent(name: string, event: string, onSent: () => void) {
  return useAction(
    name,
    (path, json: string) =>
      api.POST(`${EXECUTIONS}/{name}/events/{event}`, {
        params: { path: { ...path, event } },
        body: {},
        // As typed: a round trip through JavaScript would turn 1.10 into 1.1 and round long numbers.
        bodySerializer: () => json,
      }),
    onSent,
  );
}
