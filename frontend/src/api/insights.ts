import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { createQuerySerializer } from "openapi-fetch";
import { useWorkspace } from "@/workspace";
import { api, body, WS } from "./client";
import { keys } from "./keys";
import { useSettingsChange } from "./settings";

type InsightsFilter = { flow?: string; since?: string; until?: string; timezone: string };

export function useInsights(query: InsightsFilter) {
  const { workspace } = useWorkspace();
  return useQuery({
    queryKey: [...keys.workspace(workspace), "insights", query],
    queryFn: () => body(api.GET(`${WS}/insights`, { params: { path: { workspace }, query } })),
    placeholderData: keepPreviousData,
    staleTime: 0,
    refetchInterval: 30_000,
  });
}

export function insightsCsvUrl(workspace: string, query: InsightsFilter): string {
  return `${WS.replace("{workspace}", workspace)}/insights.csv?${createQuerySerializer()(query)}`;
}

export function useBudget() {
  const { workspace } = useWorkspace();
  return useQuery({
    queryKey: [...keys.settings(workspace), "budget"],
    queryFn: () => body(api.GET(`${WS}/budget`, { params: { path: { workspace } } })),
    refetchInterval: 60_000,
  });
}

export function useSetBudget() {
  return useSettingsChange((path, limits: { usd: number | null; tokens: number | null }) =>
    api.PUT(`${WS}/budget`, { params: { path }, body: limits }),
  );
}
