import { Box, Group, Text } from "@mantine/core";
import type { Approval } from "@/api/types";
import { Prose } from "@/components/content/Prose";
import { StateIcon } from "@/components/state/StateIcon";
import { TimeAgo } from "@/components/Time";

/** What became of a request that is closed. */
export function Outcome({ approval: { state, votes, closed_at } }: { approval: Approval }) {
  const deciders = votes.map((vote) => vote.by).join(", ");
  return (
    <Group gap={10} wrap="nowrap" align="start" role="status">
      <StateIcon state={state} size={20} decorative />
      <Box miw={0} mah="30dvh" style={{ overflowY: "auto" }}>
        <Text size="sm" fw={550}>
          {deciders ? `${state} by ${deciders}` : `${state} before anyone decided`}{" "}
          <Text span inherit c="dimmed" fw={400}>
            {closed_at && <TimeAgo at={closed_at} />}
          </Text>
        </Text>
        {votes.map((vote) => (
          <Prose key={vote.by}>{vote.comment}</Prose>
        ))}
      </Box>
    </Group>
  );
}
