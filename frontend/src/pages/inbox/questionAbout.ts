import type { RequestedCall } from "@/api/types";

export function questionAbout({ agent, tool }: RequestedCall): string {
  return `May ${agent} call ${tool}?`;
}
