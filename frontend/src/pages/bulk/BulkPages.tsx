import { Box, Group, Text } from "@mantine/core";
import { IconStack2 } from "@tabler/icons-react";
import { Link, useParams } from "react-router";
import { useBulkAction, useBulkActions, useBulkTargets, useSteerBulkAction } from "@/api/bulk";
import type { BulkAction, BulkTarget, State } from "@/api/types";
import { Message } from "@/components/content/Message";
import { Labels } from "@/components/content/Tag";
import { BULK_WORDS } from "@/components/executions/BulkMenu";
import { EmptyState } from "@/components/feedback/EmptyState";
import { Loaded } from "@/components/feedback/Loaded";
import { FailureNotice, Notice } from "@/components/feedback/Notice";
import { GuardedButton } from "@/components/GuardedButton";
import { LinkTabs } from "@/components/layout/LinkTabs";
import { PageHeader } from "@/components/layout/PageHeader";
import { ListPane } from "@/components/layout/ScrollPane";
import { Toolbar } from "@/components/layout/Toolbar";
import { LoadMore } from "@/components/list/LoadMore";
import { Row, RowLink, Rows } from "@/components/list/Rows";
import { StateIcon } from "@/components/state/StateIcon";
import { TimeAgo } from "@/components/Time";
import { formatCount, plural } from "@/lib/plural";
import { formatExact } from "@/lib/time";
import { useUrlState } from "@/lib/useUrlState";
import { useWorkspace } from "@/workspace";

const OUTCOMES = { done: "Succeeded", refused: "Failed", pending: "Pending" } satisfies Record<string, State>;

function titleOf({ kind, total }: BulkAction): string {
  return `${BULK_WORDS[kind].verb} ${plural(total, BULK_WORDS[kind].noun)}`;
}

function Progress({ action: { state, total, done, refused } }: { action: BulkAction }) {
  const ended = refused > 0 ? "Failed" : "Succeeded";
  const look = ({ proposed: "Pending", running: "Running", stopped: "Cancelled", finished: ended } as const)[state];
  return (
    <Group gap={8} wrap="nowrap" role="status">
      <StateIcon state={look} decorative />
      <Text size="sm" c="dimmed">
        {state === "stopped" && "Stopped: "}
        {formatCount(done)} of {formatCount(total)} done
        {refused > 0 && `, ${formatCount(refused)} refused`}
      </Text>
    </Group>
  );
}

function Terms({ action: { by, created_at, terms } }: { action: BulkAction }) {
  const shown = Object.entries(terms)
    .filter(([, value]) => value)
    .map(([name, value]) => [
      name.replace("_", " "),
      name === "since" || name === "until" ? formatExact(String(value)) : String(value),
    ]);
  return (
    <Group gap="2px 8px">
      <Text size="sm" c="dimmed">
        {by}, <TimeAgo at={created_at} />
      </Text>
      <Labels labels={Object.fromEntries(shown)} />
    </Group>
  );
}

export function BulkActionsPage() {
  const { paths } = useWorkspace();
  const listing = useBulkActions();
  const empty = (
    <EmptyState icon={IconStack2} title="No bulk action in the last 30 days">
      Filter the executions, and choose Act on all. A schedule's backfills are listed here too.
    </EmptyState>
  );
  const row = (action: BulkAction) => (
    <Row key={action.id}>
      <Box flex={1} miw={0}>
        <RowLink to={paths.bulkAction(action.id)}>{titleOf(action)}</RowLink>
        <Terms action={action} />
      </Box>
      <Progress action={action} />
    </Row>
  );
  return (
    <>
      <PageHeader title="Bulk actions" parent={{ label: "Executions", to: paths.executions }} />
      <ListPane ready={Boolean(listing.data)}>
        <Loaded query={listing}>
          {(actions) => (actions.length > 0 ? <Rows label="Bulk actions">{actions.map(row)}</Rows> : empty)}
        </Loaded>
        <LoadMore listing={listing} />
      </ListPane>
    </>
  );
}

export function BulkActionPage() {
  const { paths, needsEditor } = useWorkspace();
  const query = useBulkAction(Number(useParams().id));
  const stopping = useSteerBulkAction("stop");
  const action = query.data;
  return (
    <>
      <PageHeader
        title={action ? titleOf(action) : "Bulk action"}
        parent={{ label: "Bulk actions", to: paths.bulkActions }}
      >
        {action && <Progress action={action} />}
        {action?.state === "running" && (
          <GuardedButton
            variant="default"
            blocked={needsEditor("stop bulk actions")}
            loading={stopping.isPending}
            onClick={() => stopping.mutate(action.id)}
          >
            Stop
          </GuardedButton>
        )}
      </PageHeader>
      <FailureNotice error={stopping.error} />
      {action?.reason && <Notice banner>{`${action.reason} What was done stays done.`}</Notice>}
      {action?.kind === "retry" && action.done > 0 && (
        <Notice banner>
          A retried execution may wait for a new approval, or fail again. Open one to see how it stands.
        </Notice>
      )}
      <Loaded query={query}>{(loaded) => <Targets action={loaded} />}</Loaded>
    </>
  );
}

function Targets({ action }: { action: BulkAction }) {
  const [url] = useUrlState<"outcome">();
  const outcome = (["done", "refused", "pending"] as const).find((each) => each === url.outcome);
  const listing = useBulkTargets(action, outcome);
  const labels = { "": "All", done: "Done", refused: "Refused", pending: "Not reached" };
  const tabs = Object.entries(labels).map(([each, label]) => ({
    to: `?${each && `outcome=${each}`}`,
    label,
    current: each === (outcome ?? ""),
  }));
  return (
    <>
      <Toolbar>
        <LinkTabs label="Results" tabs={tabs} />
        <Box ml="auto">
          <Terms action={action} />
        </Box>
      </Toolbar>
      <ListPane ready={Boolean(listing.data)}>
        <Loaded query={listing}>
          {(targets) =>
            targets.length > 0 ? (
              <Rows label="Results">
                {targets.map((target) => (
                  <Target key={target.execution || target.scheduled_at} kind={action.kind} target={target} />
                ))}
              </Rows>
            ) : (
              <EmptyState icon={IconStack2} title="None">
                Nothing has this result.
              </EmptyState>
            )
          }
        </Loaded>
        <LoadMore listing={listing} />
      </ListPane>
    </>
  );
}

const DONE = {
  retry: "Retry started",
  run_again: "Started",
  cancel: "Cancelled",
  delete: "Deleted",
  backfill: "Started",
};

function Target({ kind, target }: { kind: BulkAction["kind"]; target: BulkTarget }) {
  const { execution, scheduled_at, outcome, reason, started } = target;
  const { paths } = useWorkspace();
  const exists = execution && !(kind === "delete" && outcome === "done");
  return (
    <Row>
      <StateIcon state={OUTCOMES[outcome]} decorative />
      <Text size="sm" fw={500} w={{ sm: 280 }} truncate>
        {exists ? (
          <Link to={paths.execution(execution)}>{execution}</Link>
        ) : (
          execution || formatExact(scheduled_at ?? "")
        )}
      </Text>
      <Text size="sm" c="dimmed" flex={1}>
        {outcome === "done" ? DONE[kind] : <Message>{reason || "Not reached"}</Message>}{" "}
        {started && <Link to={paths.execution(started)}>{started}</Link>}
      </Text>
    </Row>
  );
}
