import { useQuery } from "@tanstack/react-query";
import { useWorkspace } from "@/workspace";
import { useContentUrls } from "./contentUrls";
import { keys } from "./keys";
import { advance, type LogWindow, WINDOW_BYTES } from "./logWindow";
import { readRange } from "./ranges";
import type { AttemptId } from "./types";

const POLL_MS = 500;

/** Which part of a log to hold, if it is too long to hold whole. */
export type LogSide = "start" | "end";

/** An attempt's log, followed while it is `live`. Its key is under the execution's, so the attempt's end refreshes it. */
export function useLog(attempt: AttemptId, side: LogSide, live: boolean) {
  const { workspace } = useWorkspace();
  const url = useContentUrls().log(attempt);
  const read = (range: string) => readRange(url, range);
  const query = useQuery({
    queryKey: [...keys.execution(workspace, attempt.execution), url, side],
    queryFn: ({ client, queryKey }): Promise<LogWindow> =>
      side === "end" ? advance(client.getQueryData<LogWindow>(queryKey), read) : read(`0-${WINDOW_BYTES - 1}`),
    refetchInterval: live && side === "end" && POLL_MS,
    structuralSharing: false,
    gcTime: 30_000,
  });
  return { query, url };
}
