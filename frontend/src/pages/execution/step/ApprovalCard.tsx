import { Anchor, Group, Paper, Stack } from "@mantine/core";
import { useState } from "react";
import { Link } from "react-router";
import { useApproval } from "@/api/approvals";
import { hasStatus } from "@/api/client";
import { Decision } from "@/components/approval/Decision";
import { Question } from "@/components/approval/Question";
import { Quorum } from "@/components/approval/Quorum";
import { Votes } from "@/components/approval/Votes";
import { Loaded } from "@/components/feedback/Loaded";
import { plural } from "@/lib/plural";
import { useWorkspace } from "@/workspace";

export function ApprovalCard({ name: current }: { name: string }) {
  const { paths } = useWorkspace();
  // When a file changes, the attempt's request is replaced. The card keeps the one that the person has read.
  const [name] = useState(current);
  const query = useApproval(name);
  // An attempt that could not show its files made no request, and the step's reason says so.
  if (hasStatus(query.error, 404)) return null;
  return (
    <Loaded query={query}>
      {(approval) => (
        <Paper withBorder p="md" radius={10}>
          <Stack gap="sm">
            <Question approval={approval} size="md" />
            <Group justify="space-between" gap={8}>
              <Anchor component={Link} to={paths.request(name)} size="sm">
                See the evidence{approval.files.length > 0 && `, with ${plural(approval.files.length, "file")}`}
              </Anchor>
              {approval.state === "Pending" && <Quorum approval={approval} />}
            </Group>
            <Votes approval={approval} />
            <Decision approval={approval} />
          </Stack>
        </Paper>
      )}
    </Loaded>
  );
}
