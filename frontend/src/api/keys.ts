import type { Collection } from "./types";

/** The roots of the query cache. Refreshing one refreshes every query whose key starts with it. */
export const keys = {
  session: ["session"],
  workspace: (workspace: string) => ["workspace", workspace],
  settings: (workspace: string) => [...keys.workspace(workspace), "settings"],
  approvals: (workspace: string) => [...keys.workspace(workspace), "approvals"],
  executionLists: (workspace: string) => [...keys.workspace(workspace), "executions"],
  execution: (workspace: string, name: string) => [...keys.workspace(workspace), "execution", name],
  analyses: (workspace: string) => [...keys.workspace(workspace), "analysis"],
  definitionLists: (workspace: string, of: Collection) => [...keys.workspace(workspace), of, "list"],
  definition: (workspace: string, of: Collection, name: string) => [...keys.workspace(workspace), of, "one", name],
};
