import type { Provider } from "@/api/types";

/** What people choose between. To the server, the last is OpenAI's kind with an address of its own. */
export const SERVICES = {
  OpenAI: { kind: "openai", usualName: "openai" },
  Anthropic: { kind: "anthropic", usualName: "anthropic" },
  "Chat Completions": { kind: "openai", usualName: "local" },
} as const;

export type Service = keyof typeof SERVICES;

export function serviceOf({ kind, base_url }: Provider): Service {
  if (kind === "anthropic") return "Anthropic";
  return base_url ? "Chat Completions" : "OpenAI";
}
