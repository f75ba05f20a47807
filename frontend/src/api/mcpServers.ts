import { api, body, WS } from "./client";
import { useSettingsChange, useSettingsList } from "./settings";
import type { McpServerBody } from "./types";

const SERVER = `${WS}/mcp-servers/{name}`;

export function useMcpServers() {
  return useSettingsList("mcp-servers", (params) => body(api.GET(`${WS}/mcp-servers`, { params })));
}

/** Without `headers` or `env`, the server keeps those that it has. */
export function useSetMcpServer() {
  return useSettingsChange((path, { name, ...form }: McpServerBody & { name: string }) =>
    api.PUT(SERVER, { params: { path: { ...path, name } }, body: form }),
  );
}

export function useDeleteMcpServer(name: string) {
  return useSettingsChange((path) => api.DELETE(SERVER, { params: { path: { ...path, name } } }));
}

export function useTestMcpServer(name: string) {
  return useSettingsChange((path) => body(api.POST(`${SERVER}/test`, { params: { path: { ...path, name } } })));
}
