import { Group, Text } from "@mantine/core";
import type { Approval } from "@/api/types";
import { StateIcon } from "@/components/state/StateIcon";
import { TimeAgo } from "@/components/Time";
import { outcomeOf } from "./tally";

/** What became of a request that is closed. */
export function Outcome({ approval }: { approval: Approval }) {
  const { state, closed_at } = approval;
  return (
    <Group gap={10} wrap="nowrap" align="start" flex={1} mih={36} pt={8} role="status">
      <StateIcon state={state} size={20} decorative />
      <Text size="sm" fw={550} miw={0}>
        {outcomeOf(approval, 5)}{" "}
        <Text span inherit c="dimmed" fw={400}>
          {closed_at && <TimeAgo at={closed_at} />}
        </Text>
      </Text>
    </Group>
  );
}
