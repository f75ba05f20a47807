import { IconChartBar, IconInbox, IconPlayerPlay, IconSettings, IconSitemap, IconSparkles } from "@tabler/icons-react";

/** The console's top-level pages. `path` names one of a workspace's paths. */
export const SECTIONS = [
  { path: "inbox", label: "Inbox", icon: IconInbox },
  { path: "flows", label: "Flows", icon: IconSitemap },
  { path: "executions", label: "Executions", icon: IconPlayerPlay },
  { path: "agents", label: "Agents", icon: IconSparkles },
  { path: "insights", label: "Insights", icon: IconChartBar },
  { path: "settings", label: "Settings", icon: IconSettings },
] as const;

/** The tabs of Settings, by the last part of their address. */
export const SETTINGS_TABS = [
  { tab: "members", label: "Members", group: "Workspace" },
  { tab: "groups", label: "Groups", group: "Workspace" },
  { tab: "service-accounts", label: "Service accounts", group: "Workspace" },
  { tab: "secrets", label: "Secrets", group: "Workspace" },
  { tab: "variables", label: "Variables", group: "Workspace" },
  { tab: "environments", label: "Environments", group: "Workspace" },
  { tab: "runners", label: "Runners", group: "Workspace" },
  { tab: "providers", label: "Providers", group: "Workspace" },
  { tab: "budget", label: "Budget", group: "Workspace" },
  { tab: "mcp-servers", label: "MCP servers", group: "Workspace" },
  { tab: "notifications", label: "Notifications", group: "Workspace" },
  { tab: "drives", label: "Drives", group: "Workspace" },
  { tab: "audit", label: "Audit log", group: "Workspace" },
  { tab: "account", label: "Account", group: "Personal" },
  { tab: "messages", label: "Messages", group: "Personal" },
  { tab: "tokens", label: "Tokens", group: "Personal" },
] as const;

export type SettingsTab = (typeof SETTINGS_TABS)[number]["tab"];
