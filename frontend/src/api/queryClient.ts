import { MutationCache, QueryCache, QueryClient, type QueryKey } from "@tanstack/react-query";
import { ApiError, hasStatus } from "./client";
import { keys } from "./keys";

/** Such a refusal may mean that the person was signed out, or given another role. */
function noticeLostAccess(error: Error) {
  if (hasStatus(error, 401) || hasStatus(error, 403)) void refresh(keys.session);
}

export const queryClient = new QueryClient({
  queryCache: new QueryCache({ onError: noticeLostAccess }),
  mutationCache: new MutationCache({ onError: noticeLostAccess }),
  defaultOptions: {
    // A server on this machine answers even when the browser thinks that it is offline.
    queries: {
      networkMode: "always",
      retry: (failures, error) => failures < 1 && !(error instanceof ApiError && error.status < 500),
    },
    mutations: { networkMode: "always" },
  },
});

/** Makes the queries under a key reflect everything that has happened up to now. */
export async function refresh(queryKey: QueryKey): Promise<void> {
  // A request under way may have been answered before the change, so let it land and then ask again.
  const queries = queryClient.getQueryCache().findAll({ queryKey, fetchStatus: "fetching" });
  await Promise.allSettled(queries.map((query) => query.promise));
  await queryClient.invalidateQueries({ queryKey }, { cancelRefetch: false });
}
