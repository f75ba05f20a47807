import type { Language } from "@/api/editor";
import type { Form } from "@/components/form/context";
import { itemsOf } from "@/components/form/data";
import { documentEntries, type Entry } from "@/components/form/entries";

const OF_MODELS = ["model", "instructions", "tools", "mcp_servers", "approve_tools", "approvers", "budget"];
const OF_COMMANDS = ["command", "env"];
const OF_PROGRAMS = ["image", "network"];
const ALWAYS_SHOWN = ["description", "model", "instructions", "tools", "command"];

/** The fields that suit this sort of agent. One that does not still shows while it is set, so that it can be removed. */
export function agentEntries(language: Language, { get }: Form): Entry[] {
  const isModel = get(["spec", "command"]) === undefined;
  const hasShell = itemsOf(get(["spec", "tools"])).includes("shell");
  const unsuited = isModel ? [...OF_COMMANDS, ...(hasShell ? [] : OF_PROGRAMS)] : OF_MODELS;

  return documentEntries(language, "Agent").flatMap((entry) => {
    const { name } = entry.field;
    if (unsuited.includes(name)) return get(entry.path) === undefined ? [] : { ...entry, isProminent: false };
    return ALWAYS_SHOWN.includes(name) ? { ...entry, isProminent: true } : entry;
  });
}
