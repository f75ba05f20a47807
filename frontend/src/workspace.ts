import { createContext, use } from "react";
import type { Role } from "@/api/types";
import { pathsIn } from "@/paths";

type Membership = { workspace: string; username: string; role: Role };

export const A_ROLE: Record<Role, string> = { viewer: "a viewer", editor: "an editor", admin: "an admin" };

export const WorkspaceContext = createContext<Membership | null>(null);

/** The workspace on screen, and what the signed-in person is in it. */
export function useWorkspace() {
  const membership = use(WorkspaceContext);
  if (!membership) throw new Error("useWorkspace is used outside a workspace's pages.");

  return {
    ...membership,
    paths: pathsIn(membership.workspace),
    /** Why the person may not do `action`, which takes an editor; null if they may. */
    needsEditor: (action: string) =>
      membership.role === "viewer" ? `You are a viewer here. Only editors and admins can ${action}.` : null,
    /** The same for what takes an admin. */
    needsAdmin: (action: string) =>
      membership.role === "admin" ? null : `You are ${A_ROLE[membership.role]} here. Only admins can ${action}.`,
  };
}
