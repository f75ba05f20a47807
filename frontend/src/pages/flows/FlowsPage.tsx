import { Text } from "@mantine/core";
import { IconSearch, IconSitemap } from "@tabler/icons-react";
import { useFlows } from "@/api/definitions";
import type { ListedFlow } from "@/api/types";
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
import { RunButton } from "@/components/run/RunButton";
import { RunDialog } from "@/components/run/RunDialog";
import { TimeAgo } from "@/components/Time";
import { descriptionOf } from "@/lib/spec";
import { useUrlState } from "@/lib/useUrlState";
import { useWorkspace } from "@/workspace";
import { RecentResults } from "./RecentResults";

export function FlowsPage() {
  const [{ q = "" }, setUrl] = useUrlState<"q">();
  const listing = useFlows(q);
  return (
    <>
      <PageHeader title="Flows">
        <NewButton collection="flows" />
      </PageHeader>
      <Toolbar>
        <SearchField label="Search flows" value={q} onChange={(value) => setUrl({ q: value })} />
      </Toolbar>
      <ScrollPane>
        <Loaded query={listing}>
          {(flows) =>
            flows.length === 0 ? (
              <NoFlows searching={q !== ""} />
            ) : (
              <Rows label="Flows">
                {flows.map((flow) => (
                  <FlowRow key={flow.metadata.name} flow={flow} />
                ))}
              </Rows>
            )
          }
        </Loaded>
        <LoadMore listing={listing} />
      </ScrollPane>
      <RunDialog />
    </>
  );
}

function FlowRow({ flow }: { flow: ListedFlow }) {
  const { name } = flow.metadata;
  const last = flow.recent[0];
  return (
    <Row>
      <DefinitionSummary of={flow} to={useWorkspace().paths.flow(name)} about={descriptionOf(flow.spec)} />
      <RecentResults results={flow.recent} />
      <Text size="xs" c="dimmed" w={68} visibleFrom="sm">
        {last ? <TimeAgo at={last.created_at} /> : "Never run"}
      </Text>
      <RunButton flow={name} variant="default" />
    </Row>
  );
}

function NoFlows({ searching }: { searching: boolean }) {
  return searching ? (
    <EmptyState icon={IconSearch} title="No flow matches">
      Try a shorter search.
    </EmptyState>
  ) : (
    <EmptyState icon={IconSitemap} title="No flows yet" action={<NewButton collection="flows" />}>
      A flow joins programs, agents and approvals into one graph. An example is the quickest way to a first one.
    </EmptyState>
  );
}
