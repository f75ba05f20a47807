/** Trying a draft before it is saved. Nothing is run or stored. */

import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useWorkspace } from "@/workspace";
import { bodyOf } from "./bundles";
import { api, body, WS } from "./client";
import { keys } from "./keys";
import type { components } from "./schema";

type Schemas = components["schemas"];

export type BacktestFinding = Schemas["BacktestFinding"];
export type CaseForm = Schemas["CaseForm"];
export type Rehearsal = Schemas["Rehearsal"];
export type RehearsedStep = Schemas["RehearsedStep"];
export type StepControl = Schemas["StepControl"];

/** Long enough to pass over the keys of one word. */
const TYPING_PAUSE_MS = 120;

export function useCaseForm(source: string, enabled: boolean) {
  const { workspace } = useWorkspace();
  return useQuery({
    queryKey: [...keys.workspace(workspace), "case-form", source],
    queryFn: () => body(api.POST(`${WS}/editor/case-form`, { params: { path: { workspace } }, body: bodyOf(source) })),
    enabled,
    staleTime: Number.POSITIVE_INFINITY,
  });
}

/** The rehearsal of this case or, until that comes, of an earlier one. */
export function useRehearsal(source: string, written: Record<string, unknown>, enabled: boolean) {
  const { workspace } = useWorkspace();
  return useQuery({
    queryKey: [...keys.workspace(workspace), "rehearsal", source, written],
    async queryFn({ signal }) {
      await new Promise((resolve) => setTimeout(resolve, TYPING_PAUSE_MS));
      signal.throwIfAborted();
      const params = { path: { workspace } };
      return body(api.POST(`${WS}/editor/rehearse`, { params, body: { ...bodyOf(source), case: written } }));
    },
    staleTime: Number.POSITIVE_INFINITY,
    gcTime: 10_000,
    enabled,
    placeholderData: enabled ? keepPreviousData : undefined,
  });
}

export function useBacktest(name: string, source: string) {
  const { workspace } = useWorkspace();
  return useQuery({
    queryKey: [...keys.workspace(workspace), "backtest", name, source],
    queryFn: () =>
      body(
        api.POST(`${WS}/flows/{name}/backtest`, {
          params: { path: { workspace, name } },
          body: { ...bodyOf(source), limit: 200 },
        }),
      ),
    gcTime: 0,
  });
}
