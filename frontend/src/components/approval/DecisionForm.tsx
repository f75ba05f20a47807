import { Group, Stack, Text, Textarea } from "@mantine/core";
import { useInputState } from "@mantine/hooks";
import { IconCheck, IconX } from "@tabler/icons-react";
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
    onClick: () => !decide.isPending && decide.mutate({ decision, comment }),
  });

  return (
    <Stack gap={10}>
      {!blocked && (
        <Textarea
          aria-label="Comment"
          placeholder="Add a comment (optional)"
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
        <Text size="xs" c="dimmed" ml={4}>
          {blocked}
        </Text>
      </Group>
    </Stack>
  );
}
