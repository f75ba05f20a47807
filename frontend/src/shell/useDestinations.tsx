import { useDebouncedValue } from "@mantine/hooks";
import { IconSettings, IconSitemap, IconSparkles } from "@tabler/icons-react";
import type { ReactNode } from "react";
import { useApprovals } from "@/api/approvals";
import { useAgents, useFlows } from "@/api/definitions";
import { useExecutions } from "@/api/executions";
import { requestState } from "@/components/state/looks";
import { StateIcon } from "@/components/state/StateIcon";
import { questionAbout } from "@/pages/inbox/questionAbout";
import { useWorkspace } from "@/workspace";
import { SECTIONS, SETTINGS_TABS } from "./sections";

const MOST_OF_A_KIND = 5;
const TYPING_PAUSE_MS = 150;

type Destination = { to: string; label: string; kind: string; icon: ReactNode };

/** The pages, flows, agents and settings whose names hold `search`, and the requests and executions that it finds. */
export function useDestinations(search: string): Destination[] {
  const { paths } = useWorkspace();
  const requests = useApprovals({ mine: true }).data ?? [];
  const flows = useFlows(search).data ?? [];
  const agents = useAgents(search).data ?? [];
  const recent = useExecutions().data ?? [];
  const [q] = useDebouncedValue(search.slice(0, 200), TYPING_PAUSE_MS);
  const [ofRequests, ofExecutions] = [useApprovals(q ? { q } : undefined), useExecutions(q ? { q } : {})];
  // What an earlier search found must not be what Enter opens.
  const isCurrent = q !== "" && q === search;
  const foundRequests = (isCurrent && ofRequests.data) || [];
  const found = (isCurrent && !ofExecutions.isPlaceholderData && ofExecutions.data) || [];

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
    Request: [...requests, ...foundRequests].map(({ name, target, tool_call, state }) => ({
      to: paths.request(name),
      label: tool_call ? questionAbout(tool_call) : target,
      icon: <StateIcon state={requestState(state)} />,
    })),
    Execution: [...found, ...recent].map(({ metadata: { name }, status, glance }) => ({
      to: paths.execution(name),
      label: [
        name,
        ...Object.entries(glance)
          .filter(([, value]) => q && value.toLowerCase().includes(q.toLowerCase()))
          .map((pair) => pair.join(" ")),
      ]
        .slice(0, 2)
        .join(" · "),
      icon: <StateIcon state={status.state} />,
    })),
    Settings: SETTINGS_TABS.map(({ tab, label }) => ({
      to: paths.settingsTab(tab),
      label,
      icon: <IconSettings size={16} aria-hidden />,
    })),
  };

  // The server has matched its own by more than their labels.
  const searched = new Set([
    ...foundRequests.map(({ name }) => paths.request(name)),
    ...found.map(({ metadata }) => paths.execution(metadata.name)),
  ]);
  const isWanted = ({ to, label }: { to: string; label: string }) =>
    searched.has(to) || label.toLowerCase().includes(search.toLowerCase());

  return Object.entries(kinds).flatMap(([kind, places]) =>
    places
      .filter((place, index) => isWanted(place) && places.findIndex(({ to }) => to === place.to) === index)
      .slice(0, MOST_OF_A_KIND)
      .map((place) => ({ ...place, kind })),
  );
}
