import { Anchor, Group } from "@mantine/core";
import { useState } from "react";
import { Link } from "react-router";
import { useApproval } from "@/api/approvals";
import { hasStatus } from "@/api/client";
import { BriefingView } from "@/components/approval/briefing/BriefingView";
import { Decision } from "@/components/approval/Decision";
import { Question } from "@/components/approval/Question";
import { Quorum } from "@/components/approval/Quorum";
import { Votes } from "@/components/approval/Votes";
import { Loaded } from "@/components/feedback/Loaded";
import { useWorkspace } from "@/workspace";
import classes from "./ApprovalCard.module.css";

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
        <div className={classes.card}>
          <Question approval={approval} size="md" />
          <Group justify="space-between" gap={8}>
            <Anchor component={Link} to={paths.request(name)} size="sm">
              {approval.state === "Pending" ? "Open it in the inbox" : "See what it showed"}
            </Anchor>
            {approval.state === "Pending" && <Quorum approval={approval} />}
          </Group>
          <Votes approval={approval} />
          {approval.state === "Pending" && <BriefingView approval={approval} />}
          <footer>
            <Decision approval={approval} narrow />
          </footer>
        </div>
      )}
    </Loaded>
  );
}
