/** The editor asks the server about its text, as an IDE asks a language server. */

import { keepPreviousData, queryOptions, useQuery } from "@tanstack/react-query";
import { useMemo } from "react";
import { useWorkspace } from "@/workspace";
import { bodyOf, withYaml, yamlOf } from "./bundles";
import { api, body, isOutage, WS } from "./client";
import { keys } from "./keys";
import { queryClient } from "./queryClient";
import type { components } from "./schema";
import type { Collection } from "./types";

type Schemas = components["schemas"];

/** An analysis lags behind the typing, so it names the source that it is about. */
export type Analysis = Schemas["Analysis"] & { source: string };
export type Edit = NonNullable<Schemas["EditBody"]["edit"]>;
export type Edited = Schemas["Edited"];
export type FieldDiagnostic = Schemas["FieldDiagnostic"];
export type FormField = Schemas["FormField"];
export type ProjectLayout = Schemas["ProjectLayout"];
export type FormKind = Schemas["FormKind"];
export type Language = Schemas["Language"];
export type Offer = Schemas["Offer"];
export type Path = (string | number)[];
export type Position = { line: number; column: number };
export type Removal = Schemas["Removal"];
export type SavedDocument = Schemas["SavedDocument"];
export type Shape = FormField["shape"];
export type LanguageServer = ReturnType<typeof languageServer>;

/** Passes over changes that come within one frame. Any longer, and the graph would lag behind the keys. */
const TYPING_PAUSE_MS = 16;
/** Answers are kept by source, and most sources last for one key. */
const BRIEFLY = { staleTime: 2000, gcTime: 2000, placeholderData: keepPreviousData };

const RETRY_MS = 2000;

const KINDS = { flows: "Flow", agents: "Agent" } as const;

function analysisKey(workspace: string, collection: Collection, source: string) {
  return [...keys.analyses(workspace), collection, source];
}

export function languageServer(workspace: string, collection: Collection) {
  const params = { path: { workspace } };
  const kind = KINDS[collection];
  return {
    async analyze(source: string): Promise<Analysis> {
      return {
        ...(await body(api.POST(`${WS}/editor/analyze`, { params, body: { ...bodyOf(source), kind } }))),
        source,
      };
    },
    /** The answer holds the analysis of the new source, which so needs no request of its own. */
    async edit(source: string, edits: Edit[]): Promise<Edited> {
      const asked = { ...bodyOf(source), source: yamlOf(source), kind, edits };
      const answer = await body(api.POST(`${WS}/editor/edit`, { params, body: asked }));
      const edited = { ...answer, source: withYaml(source, answer.source) };
      queryClient.setQueryData(analysisKey(workspace, collection, edited.source), edited);
      return edited;
    },
    documents: (source: string) =>
      body(api.POST(`${WS}/editor/documents`, { params, body: { ...bodyOf(source), kind } })),
    complete: (source: string, position: Position, paths: string[] = []) =>
      body(api.POST(`${WS}/editor/complete`, { params, body: { source, kind, paths, ...position } })),
    hover: (source: string, position: Position) =>
      body(api.POST(`${WS}/editor/hover`, { params, body: { source, kind, ...position } })),
  };
}

export function useLanguageServer(collection: Collection): LanguageServer {
  const { workspace } = useWorkspace();
  return useMemo(() => languageServer(workspace, collection), [workspace, collection]);
}

/** The analysis of `source` or, until that comes, of an earlier one. */
export function useAnalysis(collection: Collection, source: string, enabled = true) {
  const { workspace } = useWorkspace();
  return useQuery({
    queryKey: analysisKey(workspace, collection, source),
    async queryFn({ signal }) {
      await new Promise((resolve) => setTimeout(resolve, TYPING_PAUSE_MS));
      signal.throwIfAborted();
      return languageServer(workspace, collection).analyze(source);
    },
    enabled,
    refetchInterval: ({ state }) => isOutage(state.error) && RETRY_MS,
    ...BRIEFLY,
  });
}

/** The flows and agents that saving `source` would save, each with the version that it would replace. */
export function useDocuments(collection: Collection, source: string, enabled: boolean) {
  const { workspace } = useWorkspace();
  return useQuery({
    queryKey: [...keys.workspace(workspace), "documents", collection, source],
    queryFn: () => languageServer(workspace, collection).documents(source),
    enabled,
    // A save is held against the versions that were reviewed, so they must not change unnoticed.
    staleTime: Number.POSITIVE_INFINITY,
    gcTime: 0,
  });
}

/**
 * What saving `source` would ask people less than the current version, whose number is `over`, does.
 * `against` is the flow's or agent's name, if the source has another.
 */
export function useWeakenings(collection: Collection, source: string, over: number | undefined, against?: string) {
  const { workspace } = useWorkspace();
  const request = { params: { path: { workspace } }, body: { ...bodyOf(source), kind: KINDS[collection], against } };
  return useQuery({
    queryKey: [...keys.workspace(workspace), "weakenings", collection, source, over, against],
    queryFn: async () => (await body(api.POST(`${WS}/editor/weakenings`, request))).weakenings,
    enabled: over !== undefined,
    gcTime: 0,
  });
}

export function useLanguage() {
  return useQuery(languageQuery(useWorkspace().workspace));
}

export async function projectLayout(workspace: string): Promise<ProjectLayout> {
  return (await queryClient.ensureQueryData(languageQuery(workspace))).project;
}

function languageQuery(workspace: string) {
  return queryOptions({
    queryKey: ["language"],
    queryFn: () => body(api.GET(`${WS}/editor/language`, { params: { path: { workspace } } })),
    staleTime: Number.POSITIVE_INFINITY,
  });
}

/** What a form can offer for a field of the step `id`, or of the document. */
export function useFieldOffers(
  collection: Collection,
  field: { source: string; id: string | null; path: Path },
  enabled: boolean,
) {
  const { workspace } = useWorkspace();
  return useQuery({
    queryKey: [...keys.workspace(workspace), "offers", collection, field],
    queryFn: () =>
      body(
        api.POST(`${WS}/editor/offers`, {
          params: { path: { workspace } },
          body: { ...field, source: yamlOf(field.source), kind: KINDS[collection] },
        }),
      ),
    enabled,
    ...BRIEFLY,
  });
}
