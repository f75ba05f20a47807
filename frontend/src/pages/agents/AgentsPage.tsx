import { Text } from "@mantine/core";
import { IconSparkles } from "@tabler/icons-react";
import { useAgents } from "@/api/definitions";
import type { Definition } from "@/api/types";
import { DefinitionSummary } from "@/components/list/DefinitionSummary";
import { DefinitionsPage } from "@/components/list/DefinitionsPage";
import { Row } from "@/components/list/Rows";
import { TimeAgo } from "@/components/Time";
import { answererOf } from "@/lib/spec";
import { useWorkspace } from "@/workspace";

export function AgentsPage() {
  return (
    <DefinitionsPage
      collection="agents"
      title="Agents"
      icon={IconSparkles}
      introduction="An agent answers a prompt: a model with tools and a budget, or a command of your own. Add one, and flows can call it by name."
      useListing={useAgents}
    >
      {(agent) => <AgentRow key={agent.metadata.name} agent={agent} />}
    </DefinitionsPage>
  );
}

function AgentRow({ agent }: { agent: Definition }) {
  const to = useWorkspace().paths.agent(agent.metadata.name);
  return (
    <Row>
      <DefinitionSummary collection="agents" of={agent} to={to} tag={answererOf(agent.spec)} />
      <Text size="xs" c="dimmed" visibleFrom="sm">
        Saved by {agent.saved_by} <TimeAgo at={agent.saved_at} />
      </Text>
    </Row>
  );
}
