import { Group, Text, Textarea } from "@mantine/core";
import { useInputState } from "@mantine/hooks";
import { IconCheck, IconX } from "@tabler/icons-react";
import type { MouseEvent } from "react";
import type { useDecide } from "@/api/approvals";
import type { Approval, Decision } from "@/api/types";
import { GuardedButton } from "@/components/GuardedButton";

export function DecisionForm({ approval, decide }: { approval: Approval; decide: ReturnType<typeof useDecide> }) {
  const [comment, setComment] = useInputState("");
  const blocked = approval.can_decide ? null : (approval.cannot_decide_reason ?? "You cannot decide this request.");

  const buttonFor = (decision: Decision) => ({
    size: "sm",
    blocked,
    loading: decide.isPending && decide.variables.decision === decision,
    // The second half of a double click decides nothing, whatever has come under the pointer since the first.
    onClick: ({ detail }: MouseEvent) => detail < 2 && !decide.isPending && decide.mutate({ decision, comment }),
  });

  return (
    <Group gap={8} align="end">
      {!blocked && (
        <Textarea
          aria-label="Comment"
          placeholder="Add a comment (optional)"
          flex="1 1 300px"
          autosize
          maxRows={6}
          value={comment}
          onChange={setComment}
        />
      )}
      <Group gap={8}>
        <GuardedButton {...buttonFor("approve")} leftSection={<IconCheck size={16} aria-hidden />}>
          Approve
        </GuardedButton>
        <GuardedButton {...buttonFor("deny")} variant="default" leftSection={<IconX size={16} aria-hidden />}>
          Deny
        </GuardedButton>
        {blocked && (
          <Text size="xs" c="dimmed" ml={4}>
            {blocked}
          </Text>
        )}
      </Group>
    </Group>
  );
}
