import { Group, Text } from "@mantine/core";
import type { Approval } from "@/api/types";
import { labelOf } from "@/components/state/looks";
import { StateIcon } from "@/components/state/StateIcon";
import { TimeAgo } from "@/components/Time";
import { listOf } from "@/lib/lists";
import { decidingVotes } from "./tally";

/** What became of a request that is closed. */
export function Outcome({ approval }: { approval: Approval }) {
  const { state, closed_at } = approval;
  const deciders = listOf(
    decidingVotes(approval).map((vote) => vote.by),
    5,
  );
  return (
    <Group gap={10} wrap="nowrap" align="start" mih={36} pt={8} role="status">
      <StateIcon state={state} size={20} decorative />
      <Text size="sm" fw={550} miw={0}>
        {labelOf(state)} {deciders ? `by ${deciders}` : "before it was decided"}{" "}
        <Text span inherit c="dimmed" fw={400}>
          {closed_at && <TimeAgo at={closed_at} />}
        </Text>
      </Text>
    </Group>
  );
}
