import { api, body, WS } from "./client";
import { useSettingsChange, useSettingsList } from "./settings";
import type { Role } from "./types";

const INVITATIONS = `${WS}/invitations`;

export function useInvitations() {
  return useSettingsList("invitations", (params) => body(api.GET(INVITATIONS, { params })));
}

export function useInvite() {
  return useSettingsChange((path, form: { role: Role; username: string; days?: number }) =>
    body(api.POST(INVITATIONS, { params: { path }, body: form })),
  );
}

export function useRevokeInvitation(id: number) {
  return useSettingsChange((path) => api.DELETE(`${INVITATIONS}/{id}`, { params: { path: { ...path, id } } }));
}
