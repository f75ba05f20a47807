import { Text } from "@mantine/core";
import { IconSearch, IconSparkles } from "@tabler/icons-react";
import { useAgents } from "@/api/definitions";
import type { Definition } from "@/api/types";
import { EmptyState } from "@/components/feedback/EmptyState";
import { Loaded } from "@/components/feedback/Loaded";
import { PageHeader } from "@/components/layout/PageHeader";
import { ScrollPane } from "@/components/layout/ScrollPane";
import { Toolbar } from "@/components/layout/Toolbar";
import { DefinitionSummary } from "@/components/list/DefinitionSummary";
import { LoadMore } from "@/components/list/LoadMore";
import { Row, Rows } from "@/components/list/Rows";
import { SearchField } from "@/components/list/SearchField";
import { NewButton } from "@/components/NewButton";
import { TimeAgo } from "@/components/Time";
import { answererOf, descriptionOf } from "@/lib/spec";
import { useUrlState } from "@/lib/useUrlState";
import { useWorkspace } from "@/workspace";

export function AgentsPage() {
  const [{ q = "" }, setUrl] = useUrlState<"q">();
  const listing = useAgents(q);
  return (
    <>
      <PageHeader title="Agents">
        <NewButton collection="agents" />
      </PageHeader>
      <Toolbar>
        <SearchField label="Search agents" value={q} onChange={(value) => setUrl({ q: value })} />
      </Toolbar>
      <ScrollPane>
        <Loaded query={listing}>
          {(agents) =>
            agents.length === 0 ? (
              <NoAgents searching={q !== ""} />
            ) : (
              <Rows label="Agents">
                {agents.map((agent) => (
                  <AgentRow key={agent.metadata.name} agent={agent} />
                ))}
              </Rows>
            )
          }
        </Loaded>
        <LoadMore listing={listing} />
      </ScrollPane>
    </>
  );
}

function AgentRow({ agent }: { agent: Definition }) {
  const to = useWorkspace().paths.agent(agent.metadata.name);
  return (
    <Row>
      <DefinitionSummary
        of={agent}
        to={to}
        about={[descriptionOf(agent.spec), answererOf(agent.spec)].filter(Boolean).join(" · ")}
      />
      <Text size="xs" c="dimmed" visibleFrom="sm">
        Saved by {agent.saved_by} <TimeAgo at={agent.saved_at} />
      </Text>
    </Row>
  );
}

function NoAgents({ searching }: { searching: boolean }) {
  return searching ? (
    <EmptyState icon={IconSearch} title="No agent matches">
      Try a shorter search.
    </EmptyState>
  ) : (
    <EmptyState icon={IconSparkles} title="No agents yet" action={<NewButton collection="agents" />}>
      An agent answers a prompt: a model with tools and a budget, or a command of your own. Add one, and flows can call
      it by name.
    </EmptyState>
  );
}
