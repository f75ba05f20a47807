import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useWorkspace } from "@/workspace";
import { api, body, WS } from "./client";
import { useContentUrls } from "./contentUrls";
import { keys } from "./keys";
import { advance, type LogWindow, WINDOW_BYTES } from "./logWindow";
import { readRange } from "./ranges";
import type { AttemptId } from "./types";

const POLL_MS = 500;
const SEARCH_POLL_MS = 3000;
const MATCHES_A_PAGE = 50;

/** Which part of a log to hold, if it is too long to hold whole: its end, or what follows an offset. */
export type LogPlace = "end" | number;

/** An attempt's log, followed while it is `live`. Its key is under the execution's, so the attempt's end refreshes it. */
export function useLog(attempt: AttemptId, place: LogPlace, live: boolean) {
  const { workspace } = useWorkspace();
  const url = useContentUrls().log(attempt);
  const read = (range: string) => readRange(url, range);
  const query = useQuery({
    queryKey: [...keys.execution(workspace, attempt.execution), url, place],
    queryFn: ({ client, queryKey }): Promise<LogWindow> =>
      place === "end"
        ? advance(client.getQueryData<LogWindow>(queryKey), read)
        : read(`${place}-${place + WINDOW_BYTES - 1}`),
    refetchInterval: live && place === "end" && POLL_MS,
    structuralSharing: false,
    gcTime: 30_000,
  });
  return { query, url };
}

/** How many lines of the whole log hold `text`, and the one of them at `index`. */
export function useLogMatch({ execution, step, n, item }: AttemptId, text: string, index: number, live: boolean) {
  const { workspace } = useWorkspace();
  const path = { workspace, name: execution, step };
  const query = { q: text, attempt: n, item, skip: index - (index % MATCHES_A_PAGE), limit: MATCHES_A_PAGE };
  const { data, error, isPlaceholderData } = useQuery({
    // A search reads the whole log, so it is not under the execution's key, which each change refreshes.
    queryKey: [...keys.workspace(workspace), "log-matches", path, query, live],
    queryFn: () => body(api.GET(`${WS}/flow-executions/{name}/steps/{step}/log-matches`, { params: { path, query } })),
    enabled: Boolean(text),
    refetchInterval: live && SEARCH_POLL_MS,
    placeholderData: keepPreviousData,
  });
  const settled = text && !isPlaceholderData ? data : undefined;
  return { total: data?.total ?? 0, match: settled?.items[index - query.skip], isSettled: Boolean(settled), error };
}
