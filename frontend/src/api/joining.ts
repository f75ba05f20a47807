import { useMutation, useQuery } from "@tanstack/react-query";
import { api, body } from "./client";
import { keys } from "./keys";
import { refresh } from "./queryClient";
import { begin } from "./session";

export function useInvitationPreview(token: string) {
  return useQuery({
    // Under the session, it outlasts signing in, after which the invitation may be used up.
    queryKey: [...keys.session, "invitation", token],
    queryFn: () => body(api.POST("/api/v1/invitation/preview", { body: { token } })),
    staleTime: "static",
  });
}

export function useAcceptInvitation(token: string) {
  return useMutation({
    mutationFn: () => api.POST("/api/v1/invitation/accept", { body: { token } }),
    onSuccess: () => refresh(keys.session),
  });
}

export function useSignUp(token: string) {
  return useMutation({
    mutationFn: (form: { username: string; password: string }) =>
      body(api.POST("/api/v1/invitation/sign-up", { body: { token, ...form } })),
    onSuccess: begin,
  });
}

export function useCreateWorkspace() {
  return useMutation({
    mutationFn: (name: string) => body(api.POST("/api/v1/workspaces", { body: { name } })),
    onSuccess: () => refresh(keys.session),
  });
}
