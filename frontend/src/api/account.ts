import { useMutation } from "@tanstack/react-query";
import { api, body } from "./client";

export type SsoIntent = { next: string; invitation?: string; username?: string };

function leaveForProvider({ url }: { url: string }) {
  window.location.assign(url);
}

export function useStartSso() {
  return useMutation({
    mutationFn: (intent: SsoIntent) => body(api.POST("/api/v1/session/sso", { body: intent })),
    onSuccess: leaveForProvider,
  });
}

export function useConnectSso() {
  return useMutation({
    mutationFn: (form: { password: string; next: string }) => body(api.POST("/api/v1/account/sso", { body: form })),
    onSuccess: leaveForProvider,
  });
}

export function useChangePassword() {
  return useMutation({
    mutationFn: (form: { current_password: string; password: string }) =>
      api.POST("/api/v1/account/password", { body: form }),
    gcTime: 0,
  });
}
