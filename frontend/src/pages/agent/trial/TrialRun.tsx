import { Button, Group } from "@mantine/core";
import { IconArrowUpRight } from "@tabler/icons-react";
import { Link } from "react-router";
import type { Execution } from "@/api/types";
import { ValuesSection } from "@/components/content/Values";
import { CancelButton } from "@/components/executions/CancelButton";
import { Notice } from "@/components/feedback/Notice";
import { Fact, Facts } from "@/components/layout/Facts";
import { executionState, hasEnded } from "@/components/state/looks";
import { StateBadge } from "@/components/state/StateBadge";
import { Duration } from "@/components/Time";
import { AgentRun } from "@/components/transcript/AgentRun";
import { UsageFacts } from "@/components/usage/UsageFacts";
import { useWorkspace } from "@/workspace";

/** A trial is an execution of one step. */
export function TrialRun({ execution }: { execution: Execution }) {
  const { metadata, status, steps, receipts, usage } = execution;
  const { paths } = useWorkspace();
  const [step] = Object.values(steps);
  const attempt = step?.attempts.at(-1);
  const receipt = receipts.find((each) => each.attempt === attempt?.n);
  return (
    <>
      <Group gap={8} pt={16} style={{ borderTop: "1px solid var(--line)" }}>
        <StateBadge state={executionState(execution)} of="Trial" />
        <Group gap={8} ml="auto">
          {!hasEnded(status.state) && <CancelButton execution={metadata.name} />}
          <Button
            component={Link}
            to={paths.execution(metadata.name)}
            variant="default"
            rightSection={<IconArrowUpRight size={14} aria-hidden />}
          >
            Execution
          </Button>
        </Group>
      </Group>
      {status.state === "Failed" && <Notice tone="danger">{step?.reason || status.reason}</Notice>}
      {status.started_at && (
        <Facts>
          <Fact label="Duration">
            <Duration of={status} />
          </Fact>
          <UsageFacts usage={usage} />
        </Facts>
      )}
      <ValuesSection title="Outputs" values={attempt?.outputs ?? {}} />
      {attempt && receipt && <AgentRun execution={metadata.name} attempt={attempt} receipt={receipt} />}
    </>
  );
}
