import { api, body, WS } from "./client";
import { useSettingsChange, useSettingsList } from "./settings";
import type { Token } from "./types";

const OWN = "/api/v1/account/tokens";
const OF_SERVICE = `${WS}/service-accounts/{account}/tokens`;

// Each hook is for the tokens of a service `account`, or without one for the signed-in person's own.

export function useTokens(account?: string) {
  return useSettingsList(`tokens/${account ?? ""}`, ({ path, query }) =>
    body(
      account
        ? api.GET(OF_SERVICE, { params: { path: { ...path, account }, query } })
        : api.GET(OWN, { params: { query } }),
    ),
  );
}

export function useCreateToken(account?: string) {
  return useSettingsChange((path, form: Pick<Token, "name" | "scope" | "approvers"> & { days?: number }) =>
    body(
      account
        ? api.POST(OF_SERVICE, { params: { path: { ...path, account } }, body: form })
        : api.POST(OWN, { body: form }),
    ),
  );
}

export function useSetTokenApprovers(id: number, account: string) {
  return useSettingsChange((path, form: Pick<Token, "approvers">) =>
    api.PUT(`${OF_SERVICE}/{id}/approvers`, { params: { path: { ...path, account, id } }, body: form }),
  );
}

export function useRevokeToken(id: number, account?: string) {
  return useSettingsChange((path) =>
    account
      ? api.DELETE(`${OF_SERVICE}/{id}`, { params: { path: { ...path, account, id } } })
      : api.DELETE(`${OWN}/{id}`, { params: { path: { id } } }),
  );
}
