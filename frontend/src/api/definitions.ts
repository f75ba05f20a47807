import { useDebouncedValue } from "@mantine/hooks";
import { useMutation, useQuery } from "@tanstack/react-query";
import { useWorkspace } from "@/workspace";
import { bodyOf, sourceOf, withYaml } from "./bundles";
import { api, body, WS } from "./client";
import { languageServer, type SavedDocument } from "./editor";
import { keys } from "./keys";
import { useListing } from "./listing";
import { queryClient, refresh } from "./queryClient";
import type { Collection, Definition } from "./types";

const TYPING_PAUSE_MS = 150;
/** Shows what others save meanwhile, as with `sayso apply`. The socket tells only of executions. */
const POLLED = { refetchInterval: 5000 };

export function useFlows(search = "") {
  const { workspace } = useWorkspace();
  const [q] = useDebouncedValue(search, TYPING_PAUSE_MS);
  return useListing(
    [...keys.definitionLists(workspace, "flows"), q],
    (cursor) => body(api.GET(`${WS}/flows`, { params: { path: { workspace }, query: { q, cursor } } })),
    POLLED,
  );
}

export function useAgents(search = "") {
  const { workspace } = useWorkspace();
  const [q] = useDebouncedValue(search, TYPING_PAUSE_MS);
  return useListing(
    [...keys.definitionLists(workspace, "agents"), q],
    (cursor) => body(api.GET(`${WS}/agents`, { params: { path: { workspace }, query: { q, cursor } } })),
    POLLED,
  );
}

export function useFlow(name: string) {
  const { workspace } = useWorkspace();
  return useQuery({
    queryKey: keys.definition(workspace, "flows", name),
    queryFn: () => body(api.GET(`${WS}/flows/{name}`, { params: { path: { workspace, name } } })),
    ...POLLED,
  });
}

/** What a flow's model agents used in the last `days`. It is refreshed with the list, as executions change state. */
export function useFlowUsage(name: string, days: number) {
  const { workspace } = useWorkspace();
  return useQuery({
    queryKey: [...keys.definitionLists(workspace, "flows"), { usageOf: name, days }],
    queryFn: () =>
      body(api.GET(`${WS}/flows/{name}/usage`, { params: { path: { workspace, name }, query: { days } } })),
  });
}

export function useAgent(name: string) {
  const { workspace } = useWorkspace();
  return useQuery({
    queryKey: keys.definition(workspace, "agents", name),
    queryFn: () => body(api.GET(`${WS}/agents/{name}`, { params: { path: { workspace, name } } })),
    ...POLLED,
  });
}

export function useExamples() {
  const { workspace } = useWorkspace();
  return useQuery({
    queryKey: [...keys.workspace(workspace), "examples"],
    queryFn: async () => (await body(api.GET(`${WS}/examples`, { params: { path: { workspace } } }))).items,
  });
}

export function useVersions(collection: Collection, name: string) {
  const { workspace } = useWorkspace();
  return useListing(
    [...keys.definitionLists(workspace, collection), { versionsOf: name }],
    (cursor) =>
      body(
        api.GET(`${WS}/${collection}/{name}/versions`, { params: { path: { workspace, name }, query: { cursor } } }),
      ),
    POLLED,
  );
}

/** The source of one version. Version 0, from before the first, is empty. */
export function useVersionSource(collection: Collection, name: string, n: number) {
  const { workspace } = useWorkspace();
  const params = { path: { workspace, name, n } };
  return useQuery({
    queryKey: [...keys.definition(workspace, collection, name), "version", n],
    queryFn: async () =>
      n === 0 ? "" : sourceOf(await body(api.GET(`${WS}/${collection}/{name}/versions/{n}`, { params }))),
    staleTime: Number.POSITIVE_INFINITY,
  });
}

/**
 * `name` and `baseVersion` say what was edited. A source with another name must be new: it replaces nothing.
 * Its other documents replace only the versions that were `reviewed`.
 */
type Save = { source: string; name: string | undefined; baseVersion: number; reviewed?: SavedDocument[] };

export function useSaveDefinition(collection: Collection) {
  const { workspace } = useWorkspace();
  return useMutation({
    async mutationFn({ source, name, baseVersion, reviewed = [] }: Save): Promise<Definition> {
      const { own, others } = await languageServer(workspace, collection).documents(source);
      const also = others.map(({ kind, name, source }) => {
        const base_version = reviewed.find((each) => each.kind === kind && each.name === name)?.version ?? 0;
        return { kind, source, base_version };
      });
      const text = others.length === 0 ? source : withYaml(source, own.source);
      const base_version = own.name === name ? baseVersion : 0;
      return body(
        api.POST(`${WS}/${collection}`, {
          params: { path: { workspace } },
          body: { ...bodyOf(text), base_version, also },
        }),
      );
    },
    onSuccess(saved) {
      queryClient.setQueryData(keys.definition(workspace, collection, saved.metadata.name), saved);
      for (const each of ["flows", "agents"] as const) void refresh(keys.definitionLists(workspace, each));
      // Another text may have been warned that this one is missing.
      void refresh(keys.analyses(workspace));
    },
    // If someone saved meanwhile, this brings their version.
    onError: (_error, { name }) => name && refresh(keys.definition(workspace, collection, name)),
  });
}

export function useVouchForVersion(collection: Collection, name: string, n: number) {
  const { workspace } = useWorkspace();
  const params = { path: { workspace, name, n } };
  return useMutation({
    mutationFn: () => api.POST(`${WS}/${collection}/{name}/versions/{n}/vouch`, { params }),
    onSuccess() {
      void refresh(keys.definition(workspace, collection, name));
      void refresh(keys.definitionLists(workspace, collection));
      void refresh(keys.analyses(workspace));
    },
  });
}
