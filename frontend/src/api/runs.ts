import { useQuery } from "@tanstack/react-query";
import { useWorkspace } from "@/workspace";
import { api, body, WS } from "./client";
import { keys } from "./keys";
import { type Conversation, readOn } from "./transcriptReading";

const POLL_MS = 500;

/** An agent's run. Its queries are under its execution's key, so each change of the execution refreshes them. */
export type RunId = { execution: string; run: string };

export function useReceipt({ execution, run }: RunId) {
  const { workspace } = useWorkspace();
  return useQuery({
    queryKey: [...keys.execution(workspace, execution), "receipt", run],
    queryFn: () => body(api.GET(`${WS}/receipts/{run}`, { params: { path: { workspace, run } } })),
    // No message tells that a receipt was sealed, which can be a moment after its attempt ends.
    refetchInterval: ({ state: { data } }) => Boolean(data?.finished_at && !data.digest) && POLL_MS,
  });
}

/** No message tells of a reply either, so a run is polled until it is over, except while it is `paused`. */
export function useTranscript({ execution, run }: RunId, paused: boolean) {
  const { workspace } = useWorkspace();
  const executionKey = keys.execution(workspace, execution);
  const readPage = (cursor: string) =>
    body(api.GET(`${WS}/receipts/{run}/transcript`, { params: { path: { workspace, run }, query: { cursor } } }));

  return useQuery({
    queryKey: [...executionKey, "transcript", run],
    async queryFn({ client, queryKey }): Promise<Conversation> {
      const known = client.getQueryData<Conversation>(queryKey);
      const read = await readOn(known, readPage);
      const hasUsedMore = known && JSON.stringify(known.usage) !== JSON.stringify(read.usage);
      if (hasUsedMore) void client.invalidateQueries({ queryKey: executionKey, exact: true });
      return read;
    },
    refetchInterval: ({ state }) => !paused && state.data?.complete === false && POLL_MS,
  });
}
