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
  { tab: "account", label: "Account", group: "Yours" },
  { tab: "messages", label: "Messages", group: "Yours" },
  { tab: "tokens", label: "Tokens", group: "Yours" },
  { tab: "members", label: "Members", group: "People" },
  { tab: "groups", label: "Groups", group: "People" },
  { tab: "service-accounts", label: "Service accounts", group: "People" },
  { tab: "secrets", label: "Secrets", group: "For flows" },
  { tab: "variables", label: "Variables", group: "For flows" },
  { tab: "environments", label: "Environments", group: "For flows" },
  { tab: "runners", label: "Runners", group: "For flows" },
  { tab: "drives", label: "Drives", group: "For flows" },
  { tab: "providers", label: "Providers", group: "For agents" },
  { tab: "mcp-servers", label: "MCP servers", group: "For agents" },
  { tab: "budget", label: "Budget", group: "For agents" },
  { tab: "notifications", label: "Notifications", group: "Oversight" },
  { tab: "audit", label: "Audit log", group: "Oversight" },
] as const;

export type SettingsTab = (typeof SETTINGS_TABS)[number]["tab"];
