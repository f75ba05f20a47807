import type { McpServer } from "@/api/types";

/** Where a server is, as it is typed. The fields of the other transport are kept, in case the person goes back. */
export type TypedTarget = { transport: "http" | "stdio"; url: string; command: string; image: string };

export function typedTargetOf(server: McpServer | undefined): TypedTarget {
  return {
    transport: server && !server.url ? "stdio" : "http",
    url: server?.url ?? "",
    command: server?.command.join("\n") ?? "",
    image: server?.image ?? "",
  };
}

export function targetOf(typed: TypedTarget, server: McpServer | undefined) {
  if (typed.transport === "http") return { url: typed.url.trim() };
  // An argument given through the API may be empty or span lines, which the field cannot tell apart.
  const isUntouched = server && typed.command === typedTargetOf(server).command;
  const command = isUntouched ? server.command : typed.command.split("\n").filter(Boolean);
  return { command, image: typed.image.trim() || null };
}

export function hasMoved(typed: TypedTarget, server: McpServer): boolean {
  return JSON.stringify(targetOf(typed, server)) !== JSON.stringify(targetOf(typedTargetOf(server), server));
}
