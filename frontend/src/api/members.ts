import { useQuery } from "@tanstack/react-query";
import { useEffect } from "react";
import { useWorkspace } from "@/workspace";
import { api, body, WS } from "./client";
import { keys } from "./keys";
import { useSettingsChange, useSettingsList } from "./settings";
import type { Role } from "./types";

const MEMBER = `${WS}/members/{username}`;

/** People and service accounts. */
export function useMembers() {
  return useSettingsList("members", (params) => body(api.GET(`${WS}/members`, { params })));
}

/** All of them, however many pages that takes. */
export function useEveryMember() {
  const { data, hasNextPage, isFetching, isError, fetchNextPage } = useMembers();
  useEffect(() => {
    if (hasNextPage && !isFetching && !isError) void fetchNextPage();
  }, [hasNextPage, isFetching, isError, fetchNextPage]);
  return data;
}

/** The usernames of those who could decide a request, in order. */
export function usePeople(): string[] {
  const able = useEveryMember()?.filter(({ is_service, disabled }) => !is_service && !disabled) ?? [];
  return able.map(({ username }) => username).sort();
}

/** What to know before acting on someone. It is read afresh for each question, and not again after the act. */
export function useMemberDetail(username: string) {
  const { workspace } = useWorkspace();
  return useQuery({
    queryKey: ["member", workspace, username],
    queryFn: () => body(api.GET(MEMBER, { params: { path: { workspace, username } } })),
    gcTime: 0,
  });
}

export function useSetRole(username: string) {
  return useSettingsChange((path, role: Role) =>
    api.PUT(MEMBER, { params: { path: { ...path, username } }, body: { role } }),
  );
}

export function useRemoveMember(username: string, take_over_triggers = false) {
  return useSettingsChange((path) =>
    api.DELETE(MEMBER, { params: { path: { ...path, username }, query: { take_over_triggers } } }),
  );
}

export function useDisableMember(username: string, take_over_triggers: boolean) {
  return useSettingsChange((path) =>
    api.POST(`${MEMBER}/disable`, { params: { path: { ...path, username }, query: { take_over_triggers } } }),
  );
}

export function useEnableMember(username: string) {
  return useSettingsChange((path) => api.POST(`${MEMBER}/enable`, { params: { path: { ...path, username } } }));
}

export function useSetCover(username: string) {
  return useSettingsChange((path, cover: { to: string; until: string }) =>
    api.PUT(`${MEMBER}/delegate`, { params: { path: { ...path, username } }, body: cover }),
  );
}

export function useEndCover(username: string) {
  return useSettingsChange((path) => api.DELETE(`${MEMBER}/delegate`, { params: { path: { ...path, username } } }));
}

export function useCreatePasswordLink(username: string) {
  return useSettingsChange((path) =>
    body(api.POST(`${MEMBER}/password-link`, { params: { path: { ...path, username } } })),
  );
}

export function useServiceAccounts() {
  return useSettingsList("service-accounts", (params) => body(api.GET(`${WS}/service-accounts`, { params })));
}

export function useCreateServiceAccount() {
  return useSettingsChange((path, form: { name: string; role: Role }) =>
    api.POST(`${WS}/service-accounts`, { params: { path }, body: form }),
  );
}

const VOUCHING = `${WS}/service-accounts/{account}/vouching`;

export type VouchingRights = { flows?: string[]; agents?: string[] };

export function useVouchingRights(account: string) {
  const { workspace } = useWorkspace();
  return useQuery({
    queryKey: [...keys.settings(workspace), "vouching", account],
    queryFn: () => body(api.GET(VOUCHING, { params: { path: { workspace, account } } })),
  });
}

export function useSetVouchingRights(account: string) {
  return useSettingsChange((path, rights: VouchingRights) =>
    api.PUT(VOUCHING, { params: { path: { ...path, account } }, body: rights }),
  );
}
