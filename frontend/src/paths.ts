import type { SettingsTab } from "@/shell/sections";

const segment = encodeURIComponent;

/** The address of every page of a workspace. router.tsx holds the matching routes. */
export function pathsIn(workspace: string) {
  const root = `/w/${segment(workspace)}`;
  return {
    inbox: `${root}/inbox`,
    request: (name: string) => `${root}/inbox/${segment(name)}`,
    flows: `${root}/flows`,
    flow: (name: string) => `${root}/flows/${segment(name)}`,
    // Not under /flows or /agents, where "new" is a name like any other.
    newFlow: `${root}/new-flow`,
    newAgent: `${root}/new-agent`,
    agents: `${root}/agents`,
    agent: (name: string) => `${root}/agents/${segment(name)}`,
    executions: `${root}/executions`,
    // Under /executions, so that the navigation shows where it belongs. No execution has such a name.
    events: `${root}/executions/events`,
    bulkActions: `${root}/executions/bulk`,
    bulkAction: (id: number) => `${root}/executions/bulk/${id}`,
    execution: (name: string) => `${root}/executions/${segment(name)}`,
    step: (execution: string, id: string, attempt?: number) =>
      `${root}/executions/${segment(execution)}?step=${segment(id)}${attempt ? `&attempt=${attempt}` : ""}`,
    insights: `${root}/insights`,
    settings: `${root}/settings`,
    drive: (name: string) => `${root}/settings/drives/${segment(name)}`,
    settingsTab: (tab: SettingsTab) => `${root}/settings/${tab}`,
  };
}
