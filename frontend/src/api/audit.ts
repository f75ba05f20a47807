import { useQuery } from "@tanstack/react-query";
import { createQuerySerializer } from "openapi-fetch";
import { useWorkspace } from "@/workspace";
import { api, body, WS } from "./client";
import { keys } from "./keys";
import { useListing } from "./listing";

export type AuditFilter = {
  actor?: string;
  flow?: string;
  action?: string;
  subject?: string;
  since?: string;
  until?: string;
};

/** Not polled with the settings: entries would slide away from whoever is reading them. */
export function useAuditLog(filter: AuditFilter) {
  const { workspace } = useWorkspace();
  return useListing([...keys.workspace(workspace), "audit", filter], (cursor) =>
    body(api.GET(`${WS}/audit`, { params: { path: { workspace }, query: { ...filter, cursor } } })),
  );
}

/** Everyone who has an entry, also those who have left. */
export function useAuditActors() {
  const { workspace } = useWorkspace();
  return useQuery({
    queryKey: [...keys.workspace(workspace), "audit-actors"],
    queryFn: () => body(api.GET(`${WS}/audit/actors`, { params: { path: { workspace } } })),
  });
}

export function auditCsvUrl(workspace: string, filter: AuditFilter): string {
  return `${WS.replace("{workspace}", workspace)}/audit.csv?${createQuerySerializer()(filter)}`;
}
