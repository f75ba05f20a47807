import { useMutation, useQuery } from "@tanstack/react-query";
import { draftKeysOf, writeDraft } from "@/components/editor/state/drafts";
import { api, body } from "./client";
import { keys } from "./keys";
import { queryClient } from "./queryClient";
import type { Session } from "./types";

export function useSession() {
  return useQuery({
    queryKey: keys.session,
    queryFn: () => body(api.GET("/api/v1/session")),
    staleTime: 10_000,
    // No message tells of the server's disk. Whoever is making room should soon see that it is enough.
    refetchInterval: ({ state }) => (state.data?.disk_problem ? 3000 : 60_000),
  });
}

/** Takes up the session of someone who has just signed in. */
export function begin(session: Session) {
  // Whatever is cached may be someone else's.
  queryClient.removeQueries({ predicate: ({ queryKey }) => queryKey[0] !== keys.session[0] });
  queryClient.setQueryData(keys.session, session);
}

export function useSignIn() {
  return useMutation({
    mutationFn: (form: { username: string; password: string }) => body(api.POST("/api/v1/session", { body: form })),
    onSuccess: begin,
  });
}

export function usePasswordLink(token: string) {
  return useQuery({
    // Under the session, it outlasts signing in, by which the link is used up.
    queryKey: [...keys.session, "password-link", token],
    queryFn: () => body(api.POST("/api/v1/session/password/preview", { body: { token } })),
    staleTime: "static",
    gcTime: 0,
  });
}

export function useSetPassword() {
  return useMutation({
    mutationFn: (form: { token: string; password: string }) =>
      body(api.POST("/api/v1/session/password", { body: form })),
    onSuccess: begin,
  });
}

/** `leave` must load a fresh page, which keeps nothing of this person's in memory. */
export function useSignOut(username: string, leave = () => window.location.assign("/sign-in")) {
  return useMutation({
    mutationFn: () => api.DELETE("/api/v1/session"),
    onSuccess() {
      for (const key of draftKeysOf(username)) writeDraft(key, null);
      leave();
    },
  });
}
