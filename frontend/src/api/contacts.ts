import { useQuery } from "@tanstack/react-query";
import { useWorkspace } from "@/workspace";
import { api, body } from "./client";
import { keys } from "./keys";
import { useSettingsChange } from "./settings";
import type { Medium, PersonalTopic } from "./types";

const CONTACT = "/api/v1/account/messages/{medium}";

export function useContacts() {
  return useQuery({
    queryKey: [...keys.settings(useWorkspace().workspace), "contacts"],
    queryFn: async () => (await body(api.GET("/api/v1/account/messages"))).items,
  });
}

export function useMailCode() {
  return useSettingsChange((_, address: string) => api.POST("/api/v1/account/email", { body: { address } }));
}

export function useVerifyEmail() {
  return useSettingsChange((_, code: string) => api.POST("/api/v1/account/email/verify", { body: { code } }));
}

export function useBeginSlackLink() {
  return useSettingsChange((_, password: string) => body(api.POST("/api/v1/account/slack", { body: { password } })));
}

export function useChooseTopics(medium: Medium) {
  return useSettingsChange((_, topics: PersonalTopic[]) =>
    api.PUT(CONTACT, { params: { path: { medium } }, body: { topics } }),
  );
}

export function useRemoveContact(medium: Medium) {
  return useSettingsChange(() => api.DELETE(CONTACT, { params: { path: { medium } } }));
}

export function useTestContact(medium: Medium) {
  return useSettingsChange(() => api.POST(`${CONTACT}/test`, { params: { path: { medium } } }));
}
