import { useMutation, useQuery } from "@tanstack/react-query";
import { useWorkspace } from "@/workspace";
import { api, body, WS } from "./client";
import { keys } from "./keys";
import { queryClient } from "./queryClient";
import type { TrialBody } from "./types";

/** The providers and MCP servers that an agent can name. Any member may know these. */
export function useAgentChoices() {
  const { workspace } = useWorkspace();
  return useQuery({
    queryKey: [...keys.settings(workspace), "agent-choices"],
    queryFn: () => body(api.GET(`${WS}/agent-choices`, { params: { path: { workspace } } })),
  });
}

/** `describe` is asked at the last moment, so that it can wait for edits that are still on their way. */
export function useTryAgent(describe: () => Promise<Omit<TrialBody, "prompt">>) {
  const { workspace } = useWorkspace();
  return useMutation({
    mutationFn: async (prompt: string) =>
      body(
        api.POST(`${WS}/agent-trials`, { params: { path: { workspace } }, body: { ...(await describe()), prompt } }),
      ),
    onSuccess: (started) => queryClient.setQueryData(keys.execution(workspace, started.metadata.name), started),
  });
}
