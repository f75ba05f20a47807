import { useDebouncedValue } from "@mantine/hooks";
import { useMutation, useQuery } from "@tanstack/react-query";
import { useWorkspace } from "@/workspace";
import { bodyOf, isToml, sourceOf, withYaml } from "./bundles";
import { api, body, WS } from "./client";
import { languageServer, type SavedDocument } from "./editor";
import { keys } from "./keys";
import { useListing } from "./listing";
import { queryClient, refresh } from "./queryClient";
import type { Collection, Definition } from "./types";

const TYPING_PAUSE_MS = 150;
/** Shows what others save meanwhile, as with `sayso apply`. The socket tells only of executions. */
const POLLED = { refetchInterval: 5000 };

export type Shown = "scheduled" | "paused" | "failing" | "archived";

export function useFlows(search = "", show?: Shown) {
  const { workspace } = useWorkspace();
  const [q] = useDebouncedValue(search, TYPING_PAUSE_MS);
  return useListing(
    [...keys.definitionLists(workspace, "flows"), q, show],
    (cursor) => body(api.GET(`${WS}/flows`, { params: { path: { workspace }, query: { q, show, cursor } } })),
    POLLED,
  );
}

export function useAgents(search = "", shown?: Shown) {
  const show = shown === "archived" ? shown : undefined;
  const { workspace } = useWorkspace();
  const [q] = useDebouncedValue(search, TYPING_PAUSE_MS);
  return useListing(
    [...keys.definitionLists(workspace, "agents"), q, show],
    (cursor) => body(api.GET(`${WS}/agents`, { params: { path: { workspace }, query: { q, show, cursor } } })),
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
 * `name` and `baseVersion` say what was edited. If the source has another name, `ifRenamed` says what that means:
 * a new one beside it, a rename, or a version from before a rename, which gets today's name.
 * Its other documents replace only the versions that were `reviewed`.
 */
type Save = {
  source: string;
  name: string | undefined;
  baseVersion: number;
  reviewed?: SavedDocument[];
  ifRenamed?: "copy" | "rename" | "keep name";
};

export function useSaveDefinition(collection: Collection) {
  const { workspace } = useWorkspace();
  return useMutation({
    async mutationFn({ source, name, baseVersion, reviewed = [], ifRenamed = "copy" }: Save): Promise<Definition> {
      const server = languageServer(workspace, collection);
      const { own, others } = await server.documents(source);
      const naming = name && own.name !== name ? ifRenamed : undefined;
      if (naming === "keep name") {
        if (isToml(source))
          throw new Error("This version has an earlier name. Download it, and import it in the editor.");
        ({ source } = await server.edit(source, [{ op: "set", path: ["metadata", "name"], value: name }]));
      }
      const also = others.map(({ kind, name, source }) => {
        const base_version = reviewed.find((each) => each.kind === kind && each.name === name)?.version ?? 0;
        return { kind, source, base_version };
      });
      const text = others.length === 0 ? source : withYaml(source, own.source);
      const base_version = name && naming !== "copy" ? baseVersion : 0;
      return body(
        api.POST(`${WS}/${collection}`, {
          params: { path: { workspace } },
          body: { ...bodyOf(text), base_version, also, renames: naming === "rename" ? name : undefined },
        }),
      );
    },
    onSuccess(saved, { name, ifRenamed }) {
      queryClient.setQueryData(keys.definition(workspace, collection, saved.metadata.name), saved);
      // What is on screen would ask for a name that has gone.
      if (ifRenamed === "rename" && name && name !== saved.metadata.name) return markStale(workspace);
      for (const each of ["flows", "agents"] as const) void refresh(keys.definitionLists(workspace, each));
      // Another text may have been warned that this one is missing.
      void refresh(keys.analyses(workspace));
    },
    // If someone saved meanwhile, this brings their version.
    onError: (_error, { name }) => name && refresh(keys.definition(workspace, collection, name)),
  });
}

function markStale(workspace: string) {
  void queryClient.invalidateQueries({ queryKey: keys.workspace(workspace), refetchType: "none" });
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

/** The flows that call it. They are read afresh for each question. */
export function useCallers(collection: Collection, name: string) {
  const { workspace } = useWorkspace();
  const params = { path: { workspace, name } };
  return useQuery({
    queryKey: ["callers", workspace, collection, name],
    queryFn: async () => (await body(api.GET(`${WS}/${collection}/{name}/callers`, { params }))).flows,
    gcTime: 0,
  });
}

type Params = { path: { workspace: string; name: string } };

/** A change that other flows, and their executions, may show too. `leave` is for one that ends its page. */
function useChange<Values = void>(
  name: string,
  change: (params: Params, values: Values) => Promise<unknown>,
  leave?: (values: Values) => unknown,
) {
  const { workspace } = useWorkspace();
  return useMutation({
    mutationFn: (values: Values) => change({ path: { workspace, name } }, values),
    async onSuccess(_answer, values) {
      if (!leave) return refresh(keys.workspace(workspace));
      markStale(workspace);
      await leave(values);
    },
  });
}

export function useArchiving(collection: Collection, name: string, to: "archive" | "unarchive") {
  return useChange(name, (params) => api.POST(`${WS}/${collection}/{name}/${to}`, { params }));
}

export function useRename(collection: Collection, name: string, leave: (to: string) => unknown) {
  return useChange(
    name,
    (params, to: string) => api.POST(`${WS}/${collection}/{name}/rename`, { params, body: { to } }),
    leave,
  );
}

export function usePauseFlow(name: string) {
  return useChange(name, (params) => api.POST(`${WS}/flows/{name}/pause`, { params }));
}

export function useResumeFlow(name: string) {
  return useChange(name, (params, held: "run" | "cancel") =>
    api.POST(`${WS}/flows/{name}/resume`, { params, body: { held } }),
  );
}
