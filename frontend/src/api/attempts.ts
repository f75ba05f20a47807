import { useQuery } from "@tanstack/react-query";
import { useWorkspace } from "@/workspace";
import { send } from "./client";
import { keys } from "./keys";
import { advance, type LogWindow } from "./logWindow";
import type { AttemptId } from "./types";

const LOG_POLL_MS = 500;

function urlOf(workspace: string, { execution, step, n }: AttemptId, part: "logs" | "answer"): string {
  const path = [workspace, "flow-executions", execution, "steps", step, part].map(encodeURIComponent).join("/");
  return `/api/v1/workspaces/${path}?attempt=${n}`;
}

/** An attempt's log, followed while it is `live`. Its key is under the execution's, so the attempt's end refreshes it. */
export function useLog(attempt: AttemptId, live: boolean) {
  const { workspace } = useWorkspace();
  const url = urlOf(workspace, attempt, "logs");
  const query = useQuery({
    queryKey: [...keys.execution(workspace, attempt.execution), url],
    queryFn: ({ client, queryKey }): Promise<LogWindow> =>
      advance(client.getQueryData<LogWindow>(queryKey), (range) =>
        send(new Request(url, { headers: { Range: `bytes=${range}` }, cache: "no-store" })),
      ),
    refetchInterval: live && LOG_POLL_MS,
    structuralSharing: false,
    gcTime: 30_000,
  });
  return { query, url };
}

/** The answer of an agent's attempt that succeeded. It never changes. */
export function useAnswer(attempt: AttemptId) {
  const { workspace } = useWorkspace();
  const url = urlOf(workspace, attempt, "answer");
  return useQuery({
    queryKey: [...keys.workspace(workspace), url],
    queryFn: async () => (await send(new Request(url))).text(),
    staleTime: Number.POSITIVE_INFINITY,
  });
}
