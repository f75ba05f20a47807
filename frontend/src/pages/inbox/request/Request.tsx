import { ActionIcon, Button } from "@mantine/core";
import { IconArrowLeft, IconArrowUpRight } from "@tabler/icons-react";
import { lazy, Suspense } from "react";
import { Link } from "react-router";
import { useApproval } from "@/api/approvals";
import { Decision } from "@/components/approval/Decision";
import { Quorum } from "@/components/approval/Quorum";
import { Loaded } from "@/components/feedback/Loaded";
import { Loading } from "@/components/feedback/Loading";
import { ScrollPane } from "@/components/layout/ScrollPane";
import { requestState } from "@/components/state/looks";
import { StateBadge } from "@/components/state/StateBadge";
import { useWorkspace } from "@/workspace";
import { Particulars } from "./Particulars";
import classes from "./Request.module.css";

const CallParticulars = lazy(() => import("./CallParticulars"));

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
              {approval.state === "Pending" && <Quorum approval={approval} />}
              <Button
                component={Link}
                to={paths.step(approval.execution, approval.step)}
                variant="default"
                ml="auto"
                rightSection={<IconArrowUpRight size={14} aria-hidden />}
              >
                Execution
              </Button>
            </header>
            {/* A decision scrolls back to the top, where the execution goes on. */}
            <ScrollPane key={approval.state}>
              <div className={`${classes.column} ${classes.particulars}`}>
                {approval.tool_call ? (
                  <Suspense fallback={<Loading />}>
                    <CallParticulars approval={approval} call={approval.tool_call} />
                  </Suspense>
                ) : (
                  <Particulars approval={approval} />
                )}
              </div>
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
