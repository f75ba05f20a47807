import { useInfiniteQuery } from "@tanstack/react-query";
import { useWorkspace } from "@/workspace";
import { api, body, WS } from "./client";
import { keys } from "./keys";
import type { components } from "./schema";
import type { AttemptId } from "./types";

export type JsonMember = components["schemas"]["JsonMember"];

const MEMBERS_A_PAGE = 50;

/** One value of an attempt's JSON, whose members come a page at a time. It never changes, so it is read once. */
export function useJsonValue({ execution: name, step, n: attempt, item }: AttemptId, key: string[]) {
  const { workspace } = useWorkspace();
  const path = { workspace, name, step };
  return useInfiniteQuery({
    queryKey: ["step-json", keys.execution(workspace, name), step, attempt, item, key],
    queryFn: ({ pageParam: skip }) =>
      body(
        api.GET(`${WS}/flow-executions/{name}/steps/{step}/json-value`, {
          params: { path, query: { attempt, item, key, skip, limit: MEMBERS_A_PAGE } },
        }),
      ),
    initialPageParam: 0,
    getNextPageParam: ({ length }, _, skip) => (skip + MEMBERS_A_PAGE < (length ?? 0) ? skip + MEMBERS_A_PAGE : null),
    staleTime: Number.POSITIVE_INFINITY,
  });
}
