import { Anchor, Paper, Stack, Text } from "@mantine/core";
import { Link } from "react-router";
import { useApproval } from "@/api/approvals";
import { describeApprovers } from "@/components/approval/approvers";
import { Decision } from "@/components/approval/Decision";
import { Question } from "@/components/approval/Question";
import { Loaded } from "@/components/feedback/Loaded";
import { useWorkspace } from "@/workspace";

export function ApprovalCard({ name }: { name: string }) {
  const { paths } = useWorkspace();
  return (
    <Loaded query={useApproval(name)}>
      {(approval) => (
        <Paper withBorder p="md" radius={10}>
          <Stack gap="sm">
            <Question approval={approval} size="md" />
            <Text size="sm" c="dimmed">
              For {describeApprovers(approval.approvers)} to decide.{" "}
              <Anchor component={Link} to={paths.request(name)} inherit>
                See the evidence
              </Anchor>
            </Text>
            <Decision approval={approval} />
          </Stack>
        </Paper>
      )}
    </Loaded>
  );
}
