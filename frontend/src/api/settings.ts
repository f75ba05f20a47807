import { useMutation, useQuery } from "@tanstack/react-query";
import { useEffect } from "react";
import { useWorkspace } from "@/workspace";
import { api, body, WS } from "./client";
import { keys } from "./keys";
import { useListing } from "./listing";
import { refresh } from "./queryClient";

// The most that the server gives at once. Few lists here are longer, so they can be sorted and searched whole.
const LIMIT = 500;
const POLL_MS = 5000;

export type Path = { workspace: string };
type ListParams = { path: Path; query: { limit: number; cursor: string | undefined } };

export function useSettingsList<Item>(
  name: string,
  fetchPage: (params: ListParams) => Promise<{ items: Item[]; next: string | null }>,
) {
  const { workspace } = useWorkspace();
  return useListing([...keys.settings(workspace), name], (cursor) =>
    fetchPage({ path: { workspace }, query: { limit: LIMIT, cursor } }),
  );
}

/** A change of settings. It ends once the page shows how things now stand, whether it worked or not. */
export function useSettingsChange<Answer, Values = void>(change: (path: Path, values: Values) => Promise<Answer>) {
  const { workspace } = useWorkspace();
  return useMutation({
    mutationFn: (values: Values) => change({ workspace }, values),
    onSettled: () => refreshSettings(workspace),
    // What was sent or answered may be a secret, so it leaves the cache with its form.
    gcTime: 0,
  });
}

export type Deletable = "secrets" | "vars" | "environments" | "providers" | "mcp-servers";

/** What deleting it would break. It is read afresh for each question, and not again after the act. */
export function useDependents(kind: Deletable, name: string) {
  const { workspace } = useWorkspace();
  return useQuery({
    queryKey: ["dependents", workspace, kind, name],
    queryFn: () => body(api.GET(`${WS}/${kind}/{name}/dependents`, { params: { path: { workspace, name } } })),
    gcTime: 0,
  });
}

/** Shows what others change meanwhile. The socket tells only of executions. */
export function useSettingsPolling() {
  const { workspace } = useWorkspace();
  useEffect(() => {
    const timer = window.setInterval(() => document.hidden || refreshSettings(workspace), POLL_MS);
    return () => window.clearInterval(timer);
  }, [workspace]);
}

async function refreshSettings(workspace: string) {
  // One's own role is part of the session.
  await Promise.all([refresh(keys.session), refresh(keys.settings(workspace))]);
}
