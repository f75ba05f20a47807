import { useQuery } from "@tanstack/react-query";
import { useWorkspace } from "@/workspace";
import { api, body, WS } from "./client";
import { keys } from "./keys";
import { useSettingsChange, useSettingsList } from "./settings";
import type { Topic } from "./types";

const CHANNEL = `${WS}/notifications/{name}`;

type ChannelValues = { name: string; url?: string; topics: Topic[]; flows: string[]; labels: string[] };

export function useChannels() {
  return useSettingsList("channels", (params) => body(api.GET(`${WS}/notifications`, { params })));
}

/** The names of the channels whose last message failed. Only admins are told, and not of a paused one. */
export function useFailingChannels(): string[] {
  const { workspace, role } = useWorkspace();
  const { data } = useQuery({
    queryKey: [...keys.settings(workspace), "failing-channels"],
    queryFn: () => body(api.GET(`${WS}/notifications`, { params: { path: { workspace }, query: { limit: 500 } } })),
    enabled: role === "admin",
    refetchInterval: 60_000,
  });
  return (data?.items ?? []).filter((each) => each.last_error && each.topics.length > 0).map((each) => each.name);
}

/** Without a `url`, the channel keeps the one that it has. */
export function useSetChannel() {
  return useSettingsChange((path, { name, ...form }: ChannelValues) =>
    api.PUT(CHANNEL, { params: { path: { ...path, name } }, body: form }),
  );
}

export function useDeleteChannel(name: string) {
  return useSettingsChange((path) => api.DELETE(CHANNEL, { params: { path: { ...path, name } } }));
}

export function useTestChannel(name: string) {
  return useSettingsChange((path) => api.POST(`${CHANNEL}/test`, { params: { path: { ...path, name } } }));
}
