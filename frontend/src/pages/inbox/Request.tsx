import { ActionIcon, Button } from "@mantine/core";
import { IconArrowLeft, IconArrowUpRight } from "@tabler/icons-react";
import { Link } from "react-router";
import { useApproval } from "@/api/approvals";
import { useExecution } from "@/api/executions";
import type { Approval } from "@/api/types";
import { describeApprovers } from "@/components/approval/approvers";
import { Decision } from "@/components/approval/Decision";
import { Question } from "@/components/approval/Question";
import { Loaded } from "@/components/feedback/Loaded";
import { Fact, Facts } from "@/components/layout/Facts";
import { ScrollPane } from "@/components/layout/ScrollPane";
import { requestState } from "@/components/state/looks";
import { StateBadge } from "@/components/state/StateBadge";
import { TimeAgo, TimeLeft } from "@/components/Time";
import { useWorkspace } from "@/workspace";
import { Aftermath, WhatFollows } from "./Consequences";
import { Evidence } from "./Evidence";
import classes from "./inbox.module.css";

export function Request({ name, backTo }: { name: string; backTo: string }) {
  const { paths } = useWorkspace();
  return (
    <article className={classes.request} aria-label="Request">
      <Loaded query={useApproval(name)}>
        {(approval) => (
          <>
            <header>
              <ActionIcon component={Link} to={backTo} hiddenFrom="sm" aria-label="Back to the inbox">
                <IconArrowLeft size={18} />
              </ActionIcon>
              <StateBadge state={requestState(approval.state)} of="Request" />
              <Button
                component={Link}
                to={paths.execution(approval.execution)}
                variant="default"
                ml="auto"
                rightSection={<IconArrowUpRight size={14} aria-hidden />}
              >
                Open the execution
              </Button>
            </header>
            {/* A decision scrolls back to the top, where the execution goes on. */}
            <ScrollPane key={approval.state}>
              <Particulars approval={approval} />
            </ScrollPane>
            <footer>
              <div className={classes.column}>
                <Decision approval={approval} />
              </div>
            </footer>
          </>
        )}
      </Loaded>
    </article>
  );
}

function Particulars({ approval }: { approval: Approval }) {
  const { paths } = useWorkspace();
  const isOpen = approval.state === "Pending";
  return (
    <div className={`${classes.column} ${classes.particulars}`}>
      <Question approval={approval} size="xl" />
      <Facts>
        <Fact label="Flow">
          <Link to={paths.flow(approval.flow)}>{approval.flow}</Link>
        </Fact>
        <Fact label="Started by">{approval.started_by}</Fact>
        <Fact label="Asked">
          <TimeAgo at={approval.created_at} />
        </Fact>
        {isOpen && (
          <Fact label="Deadline">{approval.expires_at ? <TimeLeft until={approval.expires_at} /> : "None"}</Fact>
        )}
        <Fact label="Who may decide">{describeApprovers(approval.approvers)}</Fact>
      </Facts>
      <Loaded query={useExecution(approval.execution)}>
        {(execution) => (
          <>
            {!isOpen && <Aftermath execution={execution} step={approval.step} />}
            <Evidence execution={execution} step={approval.step} />
            {isOpen && <WhatFollows execution={execution} step={approval.step} />}
          </>
        )}
      </Loaded>
    </div>
  );
}
