import { api, body, WS } from "./client";
import { useSettingsChange, useSettingsList } from "./settings";
import type { Topic } from "./types";

const CHANNEL = `${WS}/notifications/{name}`;

export function useChannels() {
  return useSettingsList("channels", (params) => body(api.GET(`${WS}/notifications`, { params })));
}

/** Without a `url`, the channel keeps the one that it has. */
export function useSetChannel() {
  return useSettingsChange((path, { name, ...form }: { name: string; url?: string; topics: Topic[] }) =>
    api.PUT(CHANNEL, { params: { path: { ...path, name } }, body: form }),
  );
}

export function useDeleteChannel(name: string) {
  return useSettingsChange((path) => api.DELETE(CHANNEL, { params: { path: { ...path, name } } }));
}

export function useTestChannel(name: string) {
  return useSettingsChange((path) => api.POST(`${CHANNEL}/test`, { params: { path: { ...path, name } } }));
}
