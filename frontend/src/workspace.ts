import { createContext, use } from "react";
import type { Role } from "@/api/types";
import { pathsIn } from "@/paths";

type Membership = { workspace: string; username: string; role: Role };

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
  };
}
