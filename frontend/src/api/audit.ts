import { createQuerySerializer } from "openapi-fetch";
import { useWorkspace } from "@/workspace";
import { api, body, WS } from "./client";
import { keys } from "./keys";
import { useListing } from "./listing";

export type AuditFilter = { actor?: string; action?: string; subject?: string; since?: string; until?: string };

export function useAuditLog(filter: AuditFilter) {
  const { workspace } = useWorkspace();
  return useListing([...keys.settings(workspace), "audit", filter], (cursor) =>
    body(api.GET(`${WS}/audit`, { params: { path: { workspace }, query: { ...filter, cursor } } })),
  );
}

export function auditCsvUrl(workspace: string, filter: AuditFilter): string {
  return `${WS.replace("{workspace}", workspace)}/audit.csv?${createQuerySerializer()(filter)}`;
}
