import { Text } from "@mantine/core";
import { IconAlertTriangle, IconPlayerPause, IconSitemap } from "@tabler/icons-react";
import { useFlows } from "@/api/definitions";
import type { ListedFlow } from "@/api/types";
import { Mark } from "@/components/content/Tag";
import { DefinitionSummary } from "@/components/list/DefinitionSummary";
import { DefinitionsPage } from "@/components/list/DefinitionsPage";
import { Row } from "@/components/list/Rows";
import { RunButton } from "@/components/run/RunButton";
import { RunDialog } from "@/components/run/RunDialog";
import { TimeAgo } from "@/components/Time";
import { TRIGGER_LOOKS } from "@/components/triggers/looks";
import { useWorkspace } from "@/workspace";
import { RecentResults } from "./RecentResults";

export function FlowsPage() {
  return (
    <>
      <DefinitionsPage
        collection="flows"
        title="Flows"
        icon={IconSitemap}
        introduction="A flow joins programs, agents and approvals into one graph. An example is the quickest way to a first one."
        useListing={useFlows}
      >
        {(flow) => <FlowRow key={flow.metadata.name} flow={flow} />}
      </DefinitionsPage>
      <RunDialog />
    </>
  );
}

function FlowRow({ flow }: { flow: ListedFlow }) {
  const { name } = flow.metadata;
  const last = flow.recent[0];
  return (
    <Row>
      <DefinitionSummary collection="flows" of={flow} to={useWorkspace().paths.flow(name)}>
        {flow.failing && (
          <Mark icon={IconAlertTriangle} tone="danger">
            Failing
          </Mark>
        )}
        {flow.paused_by && (
          <Mark icon={IconPlayerPause} tone="attention">
            Paused
          </Mark>
        )}
        {flow.scheduled && <Mark icon={TRIGGER_LOOKS.schedule.icon}>Scheduled</Mark>}
      </DefinitionSummary>
      <RecentResults flow={name} results={flow.recent} />
      <Text size="xs" c="dimmed" w={68} visibleFrom="sm">
        {last ? <TimeAgo at={last.created_at} /> : "Never run"}
      </Text>
      <RunButton flow={name} variant="default" archived={Boolean(flow.archived_at)} />
    </Row>
  );
}
