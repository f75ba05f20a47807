import { Anchor, Group } from "@mantine/core";
import { Link } from "react-router";
import type { Execution } from "@/api/types";
import { Message } from "@/components/content/Message";
import { ValuesSection } from "@/components/content/Values";
import { Section } from "@/components/layout/Section";
import { StepList } from "@/components/StepList";
import { StateBadge } from "@/components/state/StateBadge";
import { stepsAfter } from "@/lib/steps";
import { useWorkspace } from "@/workspace";

/** The execution going on, live, once the request of `step` is closed. */
export default function Aftermath({ execution, step }: { execution: Execution; step: string }) {
  const { metadata, status, graph, outputs } = execution;
  const following = stepsAfter(graph.nodes, step);
  return (
    <>
      <Section title="Since then">
        <Group gap={10}>
          <StateBadge state={status.state} of="Execution" />
          <Anchor component={Link} to={useWorkspace().paths.execution(metadata.name)} size="sm" fw={500}>
            {metadata.name}
          </Anchor>
          <Message>{status.reason}</Message>
        </Group>
        {following.length > 0 && <StepList execution={execution} nodes={following} />}
      </Section>
      <ValuesSection title="Outputs of the execution" values={outputs} />
    </>
  );
}
