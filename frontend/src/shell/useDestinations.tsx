import { IconPlayerPlay, IconSettings, IconSitemap, IconSparkles } from "@tabler/icons-react";
import type { ReactNode } from "react";
import { useApprovals } from "@/api/approvals";
import { useAgents, useFlows } from "@/api/definitions";
import { useExecutions } from "@/api/executions";
import { StateIcon } from "@/components/state/StateIcon";
import { questionAbout } from "@/pages/inbox/questionAbout";
import { useWorkspace } from "@/workspace";
import { SECTIONS, SETTINGS_TABS } from "./sections";

const MOST_OF_A_KIND = 5;
const EXECUTION_NAME = /^\S+-[0-9a-f]{6}$/;

type Destination = { to: string; label: string; kind: string; icon: ReactNode };

/** The places whose names hold `search`: pages, open requests, flows, agents, recent executions and settings. */
export function useDestinations(search: string): Destination[] {
  const { paths } = useWorkspace();
  const requests = useApprovals({ mine: true }).data ?? [];
  const flows = useFlows(search).data ?? [];
  const agents = useAgents(search).data ?? [];
  const executions = useExecutions().data ?? [];

  const kinds: Record<string, Omit<Destination, "kind">[]> = {
    Page: SECTIONS.map(({ path, label, icon: Icon }) => ({
      to: paths[path],
      label,
      icon: <Icon size={16} aria-hidden />,
    })),
    Flow: flows.map(({ metadata: { name } }) => ({
      to: paths.flow(name),
      label: name,
      icon: <IconSitemap size={16} aria-hidden />,
    })),
    Agent: agents.map(({ metadata: { name } }) => ({
      to: paths.agent(name),
      label: name,
      icon: <IconSparkles size={16} aria-hidden />,
    })),
    Request: requests.map(({ name, target, tool_call }) => ({
      to: paths.request(name),
      label: tool_call ? questionAbout(tool_call) : target,
      icon: <StateIcon state="Waiting" />,
    })),
    Execution: executions.map(({ metadata: { name }, status }) => ({
      to: paths.execution(name),
      label: name,
      icon: <StateIcon state={status.state} />,
    })),
    Settings: SETTINGS_TABS.map(({ tab, label }) => ({
      to: paths.settingsTab(tab),
      label,
      icon: <IconSettings size={16} aria-hidden />,
    })),
  };

  // An older execution is reached by its full name.
  if (EXECUTION_NAME.test(search) && !executions.some(({ metadata }) => metadata.name === search)) {
    kinds.Execution = [{ to: paths.execution(search), label: search, icon: <IconPlayerPlay size={16} aria-hidden /> }];
  }

  return Object.entries(kinds).flatMap(([kind, places]) =>
    places
      .filter(({ label }) => label.toLowerCase().includes(search.toLowerCase()))
      .slice(0, MOST_OF_A_KIND)
      .map((place) => ({ ...place, kind })),
  );
}
