import { IconInbox, IconPlayerPlay, IconSitemap, IconSparkles } from "@tabler/icons-react";

/** The console's top-level pages. `path` names one of a workspace's paths. */
export const SECTIONS = [
  { path: "inbox", label: "Inbox", icon: IconInbox },
  { path: "flows", label: "Flows", icon: IconSitemap },
  { path: "executions", label: "Executions", icon: IconPlayerPlay },
  { path: "agents", label: "Agents", icon: IconSparkles },
] as const;
