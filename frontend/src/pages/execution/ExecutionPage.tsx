import { IconCoins } from "@tabler/icons-react";
import { useLocation, useParams } from "react-router";
import { hasStatus } from "@/api/client";
import { useExecution } from "@/api/executions";
import type { Execution } from "@/api/types";
import { CancelButton } from "@/components/executions/CancelButton";
import { Loaded } from "@/components/feedback/Loaded";
import { Notice } from "@/components/feedback/Notice";
import { LinkTabs } from "@/components/layout/LinkTabs";
import { PageHeader } from "@/components/layout/PageHeader";
import { Toolbar } from "@/components/layout/Toolbar";
import { RunButton } from "@/components/run/RunButton";
import { RunDialog } from "@/components/run/RunDialog";
import { executionState, hasEnded } from "@/components/state/looks";
import { StateBadge } from "@/components/state/StateBadge";
import { useWorkspace } from "@/workspace";
import { DeleteButton } from "./actions/DeleteButton";
import { PauseButton } from "./actions/PauseButton";
import { RetryButton } from "./actions/RetryButton";
import { stepToRetry } from "./attempts";
import { ExecutionFacts } from "./ExecutionFacts";
import { FilesView } from "./FilesView";
import { GraphView } from "./GraphView";
import { HoldNotice } from "./HoldNotice";
import { HistoryView } from "./history/HistoryView";
import { QueueNotice } from "./QueueNotice";
import { useSelectedStep } from "./step/useSelectedStep";
import { TimelineView } from "./timeline/TimelineView";

const TIMELINE = { segment: "", label: "Timeline", View: TimelineView, hasPanel: true };
const TABS = [
  TIMELINE,
  { segment: "/graph", label: "Graph", View: GraphView, hasPanel: true },
  { segment: "/files", label: "Files", View: FilesView, hasPanel: false },
  { segment: "/history", label: "History", View: HistoryView, hasPanel: false },
];

export function ExecutionPage() {
  const { name = "" } = useParams();
  const query = useExecution(name);
  const execution = hasStatus(query.error, 404) ? undefined : query.data;
  return (
    <>
      <PageHeader
        title={name}
        parent={{ label: "Executions", to: useWorkspace().paths.executions }}
        badge={execution && <StateBadge state={executionState(execution)} of="Execution" />}
      >
        {execution && <Actions key={name} execution={execution} />}
      </PageHeader>
      <Loaded key={name} query={query}>
        {(execution) => <Views execution={execution} />}
      </Loaded>
    </>
  );
}

function Actions({ execution }: { execution: Execution }) {
  const { metadata, spec, status } = execution;
  const failed = stepToRetry(execution);
  return (
    <>
      {(status.state === "Running" || status.state === "Waiting") && <PauseButton execution={execution} />}
      {hasEnded(status.state) ? <DeleteButton execution={execution} /> : <CancelButton execution={metadata.name} />}
      {failed && !spec.parent && <RetryButton execution={execution} node={failed} label="Retry what failed" />}
      {!spec.trial && (
        <RunButton flow={spec.flow} variant="default">
          Run again
        </RunButton>
      )}
      <RunDialog earlier={spec} />
    </>
  );
}

function Views({ execution }: { execution: Execution }) {
  const { tab } = useParams();
  const { search } = useLocation();
  const { selection } = useSelectedStep(execution);
  const page = useWorkspace().paths.execution(execution.metadata.name);
  const current = TABS.find(({ segment }) => segment === `/${tab}`) ?? TIMELINE;
  // The query goes along, so that each view is as it was left.
  const tabs = TABS.map((each) => ({ to: page + each.segment + search, label: each.label, current: each === current }));
  return (
    <>
      <Toolbar>
        <LinkTabs label="Views of the execution" tabs={tabs} />
        <ExecutionFacts execution={execution} openStep={current.hasPanel ? selection?.node.id : undefined} />
      </Toolbar>
      <HoldNotice execution={execution} />
      {execution.budget_warning && !execution.status.reason.includes(execution.budget_warning) && (
        <Notice banner tone="attention" icon={IconCoins}>
          {execution.budget_warning}
        </Notice>
      )}
      <QueueNotice queue={execution.queue} />
      <current.View execution={execution} />
    </>
  );
}
