import type { ReactNode } from "react";
import { hasStatus } from "@/api/client";
import { ErrorState } from "./ErrorState";
import { Loading } from "./Loading";

type Query<Data> = { data: Data | undefined; error: Error | null; refetch: () => unknown };

/** A query's loading state, error state or data. Data stays on screen when only a refresh of it fails, unless it is gone. */
export function Loaded<Data>({ query, children }: { query: Query<Data>; children: (data: Data) => ReactNode }) {
  if (query.data !== undefined && !hasStatus(query.error, 404)) return children(query.data);
  if (query.error) return <ErrorState error={query.error} onRetry={() => query.refetch()} />;
  return <Loading />;
}
