import { Button } from "@mantine/core";
import { IconFilter, IconPlayerPlay } from "@tabler/icons-react";
import { Link } from "react-router";
import { useExecutions } from "@/api/executions";
import { EmptyState } from "@/components/feedback/EmptyState";
import { Loaded } from "@/components/feedback/Loaded";
import { ListPane } from "@/components/layout/ScrollPane";
import { LoadMore } from "@/components/list/LoadMore";
import { RunButton } from "@/components/run/RunButton";
import { useWorkspace } from "@/workspace";
import { ExecutionTable } from "./ExecutionTable";
import { FilterBar } from "./FilterBar";
import { type Filters, useFilters } from "./useFilters";

/** The live table of executions under its filters: those of one flow, or all. */
export function ExecutionBrowser({ flow }: { flow?: string }) {
  const filters = useFilters(flow);
  const listing = useExecutions(filters.query);
  return (
    <>
      <FilterBar filters={filters} byFlow={!flow} />
      <ListPane ready={Boolean(listing.data)}>
        <Loaded query={listing}>
          {(executions) =>
            executions.length > 0 ? (
              <ExecutionTable executions={executions} isSearch={filters.active} />
            ) : (
              <NoExecutions filters={filters} flow={flow} />
            )
          }
        </Loaded>
        <LoadMore listing={listing} />
      </ListPane>
    </>
  );
}

function NoExecutions({ filters, flow }: { filters: Filters; flow: string | undefined }) {
  const { paths } = useWorkspace();
  if (filters.active) {
    const clear = (
      <Button variant="default" onClick={filters.clear}>
        Clear the filters
      </Button>
    );
    return (
      <EmptyState icon={IconFilter} title="No execution matches" action={clear}>
        {filters.query.q && "A search finds whole words. "}Any match will appear here as it happens.
      </EmptyState>
    );
  }

  const start = flow ? (
    <RunButton flow={flow} variant="default" />
  ) : (
    <Button component={Link} to={paths.flows} variant="default">
      Choose a flow
    </Button>
  );
  return (
    <EmptyState icon={IconPlayerPlay} title="Nothing has run yet" action={start}>
      Run a flow, and follow it here step by step.
    </EmptyState>
  );
}
