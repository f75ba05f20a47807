import type { ToolCall, TranscriptEntry } from "@/api/types";

/** `result` is what the model was told, once the call is over. */
export type Call = ToolCall & { result?: string };

export type Turn = TranscriptEntry & { call: Call | null };

/** The entries worth a place. Those of one call become one, where the model made it. */
export function turnsOf(entries: TranscriptEntry[]): Turn[] {
  const calls = new Map<number, Call>();
  for (const { call, kind, text } of entries) {
    if (call) calls.set(call.n, kind === "tool_result" ? { ...call, result: text } : call);
  }
  return entries
    .filter(({ call, kind, text }) => (call ? kind === "tool_call" : text.trim()))
    .map((entry) => ({ ...entry, call: (entry.call && calls.get(entry.call.n)) ?? null }));
}
