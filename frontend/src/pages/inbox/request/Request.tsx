import { ActionIcon, Button } from "@mantine/core";
import { useDisclosure, useFocusReturn } from "@mantine/hooks";
import { IconArrowLeft, IconArrowRight, IconArrowUpRight } from "@tabler/icons-react";
import { lazy, Suspense } from "react";
import { Link } from "react-router";
import { useApproval, useBriefing } from "@/api/approvals";
import { hasStatus } from "@/api/client";
import { useExecution } from "@/api/executions";
import type { Approval } from "@/api/types";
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
const AskParticulars = lazy(() => import("./AskParticulars"));
const WithdrawDialog = lazy(() => import("./WithdrawDialog"));

type Props = {
  name: string;
  backTo: string;
  /** The address of the next request that waits for this person, if there is one. */
  nextTo: string | undefined;
};

export function Request({ name, backTo, nextTo }: Props) {
  const query = useApproval(name);
  return (
    <article className={classes.request} aria-label="Request">
      <header>
        <ActionIcon component={Link} to={backTo} hiddenFrom="sm" aria-label="Back to the inbox">
          <IconArrowLeft size={18} />
        </ActionIcon>
        {query.data && !hasStatus(query.error, 404) && <Standing approval={query.data} />}
      </header>
      <Suspense fallback={<Loading />}>
        <Loaded query={query}>{(approval) => <Body approval={approval} nextTo={nextTo} />}</Loaded>
      </Suspense>
    </article>
  );
}

function Standing({ approval }: { approval: Approval }) {
  const { paths } = useWorkspace();
  return (
    <>
      <StateBadge state={requestState(approval.state)} of="Request" />
      {approval.state === "Pending" && <Quorum approval={approval} />}
      {approval.can_cancel && <WithdrawButton approval={approval} />}
      {approval.execution && (
        <Button
          component={Link}
          to={paths.step(approval.execution, approval.step)}
          variant="default"
          ml="auto"
          rightSection={<IconArrowUpRight size={14} aria-hidden />}
        >
          Execution
        </Button>
      )}
    </>
  );
}

function WithdrawButton({ approval }: { approval: Approval }) {
  const [opened, { open, close }] = useDisclosure();
  useFocusReturn({ opened });
  return (
    <>
      <Button variant="default" ml="auto" onClick={open}>
        Withdraw
      </Button>
      <Suspense>{opened && <WithdrawDialog approval={approval} onClose={close} />}</Suspense>
    </>
  );
}

/** The buttons come with what there is to read, and never before it. */
function Body({ approval, nextTo }: { approval: Approval; nextTo: string | undefined }) {
  const isBriefing = [useBriefing(approval), useExecution(approval.execution)].some(({ isPending }) => isPending);
  const isLoading = isBriefing && !approval.details;
  return (
    <>
      {/* A decision scrolls back to the top, where the execution goes on. */}
      <ScrollPane key={approval.state}>
        <div className={`${classes.column} ${classes.particulars}`}>
          <WhatIsAsked approval={approval} />
        </div>
      </ScrollPane>
      {!isLoading && (
        <footer>
          <div className={classes.column}>
            <Decision approval={approval} onward={nextTo && <Onward to={nextTo} />} />
          </div>
        </footer>
      )}
    </>
  );
}

export function WhatIsAsked({ approval }: { approval: Approval }) {
  return approval.tool_call ? (
    <CallParticulars approval={approval} call={approval.tool_call} />
  ) : approval.details ? (
    <AskParticulars approval={approval} details={approval.details} />
  ) : (
    <Particulars approval={approval} />
  );
}

function Onward({ to }: { to: string }) {
  return (
    <Button
      component={Link}
      to={to}
      replace
      size="sm"
      w={{ base: "100%", sm: "auto" }}
      rightSection={<IconArrowRight size={16} aria-hidden />}
      // This link appears where the buttons were, and the second half of a double click must not hide the outcome.
      onClick={(event) => event.detail > 1 && event.preventDefault()}
    >
      Next request
    </Button>
  );
}
